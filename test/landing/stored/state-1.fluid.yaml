fluidVersion: 0.7.6
kind: DataProduct
id: shop.orders
name: Orders
metadata: { owner: { team: shop } }
retention: { runState: P7D, dlq: P14D }
builds:
  - id: ingest
    pattern: acquisition
    engine: duckdb
    properties:
      source: { kind: filesystem, connection: { uri: in.csv }, mode: incremental_append, cursor_field: at }
      cost: { budget: { monthly: { rows: 1000 } }, chargeback: { team: shop } }
exposes:
  - exposeId: orders
    kind: table
    version: 1.0.0
    binding: { platform: local, format: parquet, location: { path: out/ } }
    contract:
      schema:
        - { name: id, type: bigint, tags: [primary-key] }
        - { name: at, type: timestamp }
        - { name: total, type: integer }
        - { name: plan, type: string }
      dq:
        rules:
          - { id: steady, type: anomaly_detection, selector: total, severity: warn }
          - { id: drift, type: drift_detection, severity: warn }
