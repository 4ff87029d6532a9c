# Keeps a shop's keys current on a second Redis. See docs/redis.md.
name: shop_cache
source:      {url: "redis://cache1:6379", password: "${SOURCE_PASSWORD}"}
destination: {url: "rediss://cache2:6380", user: loader, password: "${DESTINATION_PASSWORD}"}

keys:
  migrate: ["shop:", "hex:aced"]   # literal bytes, or hex; leave it out for every key
  filter:  ["shop:card:"]          # wins over migrate
  mixedCommands: recopy            # RENAME tmp shop:x gives shop:x the source's value

# Leave it out for every database under its own number.
objects: [{DBName: "0", NewDBName: "3"}]
