# Every table but the temporary ones, without the sensitive columns. A filter may still read them.
name: no_sensitive_columns
source:      {url: "jdbc:mysql://localhost:3306", user: sievesync, password: "${SOURCE_PASSWORD}"}
destination: {url: "jdbc:postgresql://localhost:5432/warehouse", user: sievesync, password: "${DESTINATION_PASSWORD}"}
objects:
  - DBName: shop
    NewSchemaName: analytics
    AllTable: true
    TableExcludes:
      - TableName: "tmp_.*"
    TableIncludes:
      - TableName: customers
        FilterCondition: "email not like '%@example.test'"
        ColumnExcludes: [{ColumnName: email}]
      - TableName: orders
        ColumnExcludes: [{ColumnName: card}]
