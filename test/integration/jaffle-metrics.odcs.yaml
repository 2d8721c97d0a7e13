apiVersion: v3.2.0
kind: DataContract
id: jaffle-metrics
version: 1.0.0
status: active
servers: [{ server: here, type: local, format: csv, path: "{object}.csv" }]
schema:
  - name: people
    physicalName: raw_customers
    properties:
      - { name: id, logicalType: integer, primaryKey: true }
      - { name: surname, physicalName: last_name, logicalType: string }
      - { name: is_early, semanticType: dimension, logicalType: boolean, transformLogic: surname < 'M' }
  - name: sales
    physicalName: raw_orders
    properties:
      - { name: id, logicalType: integer, primaryKey: true }
      - { name: buyer, physicalName: user_id, logicalType: integer, relationships: [{ to: people.id }] }
      - { name: sold, physicalName: order_date, logicalType: date, semanticType: dimension }
      - { name: state, physicalName: status, logicalType: string }
      - { name: sale_count, semanticType: measure, transformLogic: COUNT(*), businessName: "Sales {{ x }}" }
      - { name: per_buyer, semanticType: measure, transformLogic: "COUNT(*) / NULLIF(COUNT(DISTINCT buyer), 0)" }
      - {
          name: back_share,
          semanticType: measure,
          transformLogic: "count(*) FILTER (WHERE state = 'returned') / sale_count",
        }
      - { name: spread, semanticType: measure, transformLogic: "round(max(id) - (min(sales.id) + avg(id)) / 2, 3)" }
      - {
          name: upper_id,
          semanticType: measure,
          transformLogic: "percentile_cont(0.75) WITHIN GROUP (ORDER BY id) - median(id)",
        }
