# shard_0.payments, shard_1.payments and so on into one table. Two rows with one key stop the job.
name: merge_shards
source:      {url: "jdbc:mysql://localhost:3306", user: sievesync, password: "${SOURCE_PASSWORD}"}
destination: {url: "jdbc:postgresql://localhost:5432/warehouse", user: sievesync, password: "${DESTINATION_PASSWORD}"}
objects:
  - DBName: "shard_[0-9]+"
    NewSchemaName: merged
    TableIncludes:
      - TableName: payments
