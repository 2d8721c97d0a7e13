# What the shop's order service promises the data team about each day's delivery.
apiVersion: v3.2.0
kind: DataContract
id: bookshop-orders
version: 1.0.0
status: active
servers:
  - server: landing
    type: local
    format: json
    path: ./landing/date=*/orders.jsonl
schema:
  - name: orders
    properties:
      - name: order_id
        logicalType: integer
        primaryKey: true
      - name: order_ts
        logicalType: timestamp
        required: true
      - name: status
        logicalType: string
        required: true
        enum: [{ value: placed }, { value: paid }, { value: shipped }, { value: returned }]
      - name: total
        logicalType: number
        physicalType: DECIMAL(8,2)
        required: true
        logicalTypeOptions: { minimum: 0 }
    quality:
      - id: not_empty
        metric: rowCount
        mustBeGreaterThan: 0
slaProperties:
  - property: frequency
    value: 1
    unit: d
