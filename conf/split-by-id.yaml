# One table into four, by its key. The log is read once for all of them.
name: split_by_id
source:      {url: "jdbc:mysql://localhost:3306", user: sievesync, password: "${SOURCE_PASSWORD}"}
destination: {url: "jdbc:postgresql://localhost:5432/warehouse", user: sievesync, password: "${DESTINATION_PASSWORD}"}
objects:
  - DBName: shop
    NewSchemaName: parts
    TableIncludes:
      - {TableName: orders, NewTableName: orders_0, FilterCondition: "id % 4 = 0"}
      - {TableName: orders, NewTableName: orders_1, FilterCondition: "id % 4 = 1"}
      - {TableName: orders, NewTableName: orders_2, FilterCondition: "id % 4 = 2"}
      - {TableName: orders, NewTableName: orders_3, FilterCondition: "id % 4 = 3"}
