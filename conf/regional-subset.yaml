# The European customers and their orders, under other names. The objects are in DTS's JSON.
name: regional_subset
source:      {url: "jdbc:mysql://localhost:3306", user: sievesync, password: "${SOURCE_PASSWORD}"}
destination: {url: "jdbc:postgresql://localhost:5432/warehouse", user: sievesync, password: "${DESTINATION_PASSWORD}"}
objects: regional-subset.json
