fluidVersion: 0.7.6
kind: DataProduct
id: shop.customers
name: Customers
metadata:
  owner: { team: shop }
builds:
  - id: follow
    pattern: acquisition
    engine: custom
    outputs: [customers]
    properties:
      source:
        kind: change-log
        mode: incremental_merge
        watermark: { strategy: log_position }
        connection: { uri: changes.ndjson, batchSize: 3 }
      delivery: { guarantee: exactly_once }
exposes:
  - exposeId: customers
    kind: table
    binding:
      platform: local
      format: parquet
      location: { path: out/customers.parquet }
    contract:
      schema:
        - { name: id, type: bigint, required: true, tags: [primary-key] }
        - { name: name, type: string, required: true }
        - { name: credit, type: "decimal(10,2)" }
