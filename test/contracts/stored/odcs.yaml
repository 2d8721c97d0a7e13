apiVersion: v3.0.2
kind: DataContract
id: ferry crossings
version: "2027.1"
status: proposed
price: { priceAmount: 9.5, priceCurrency: EUR, priceUnit: month }
servers:
  - { server: prod, type: postgres, host: db.example.com, port: 5432, database: ferries, schema: public }
  - { server: dev, type: local, path: crossings.csv, format: csv }
schema:
  - name: crossings
    physicalName: crossings_v2
    properties:
      - { name: id, logicalType: integer, physicalType: int, primaryKey: true, examples: [1] }
      - { name: fare, logicalType: number, logicalTypeOptions: { minimum: 0, exclusiveMinimum: true } }
      - {
          name: left_at,
          physicalName: departure,
          logicalType: date,
          logicalTypeOptions: { format: "dd.MM.yyyy HH:mm" },
        }
      - { name: stops, logicalType: array, items: { logicalType: string } }
    quality:
      - { rule: rowCount, mustBeGreaterThan: 0, mustBeLessThan: 1000000, dimension: completeness }
slaProperties:
  - { property: retention, value: 3, unit: y, element: crossings.left_at }
