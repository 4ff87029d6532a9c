# One quarter of the orders. An order whose date moves out of it is deleted.
name: date_range
source:      {url: "jdbc:mysql://localhost:3306", user: sievesync, password: "${SOURCE_PASSWORD}"}
destination: {url: "jdbc:postgresql://localhost:5432/warehouse", user: sievesync, password: "${DESTINATION_PASSWORD}"}
objects:
  - DBName: shop
    NewSchemaName: archive
    TableIncludes:
      - TableName: orders
        NewTableName: orders_2022_q1
        FilterCondition: "`placed` >= '2022-01-01' and `placed` < '2022-04-01'"
