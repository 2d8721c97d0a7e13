fluidVersion: 0.7.4
kind: DataProduct
id: stored.orders
name: Stored orders
metadata: { owner: { team: shop } }
exposes:
  - exposeId: folder
    kind: table
    binding: { platform: local, format: csv, location: { path: folder/ } }
    contract: &contract
      schema:
        - { name: id, type: bigint }
        - { name: email, type: string, sensitivity: pii }
        - { name: at, type: timestamp }
  - exposeId: file
    kind: table
    binding: { platform: local, format: json, location: { path: file.jsonl } }
    contract: *contract
builds:
  - id: ingest
    pattern: acquisition
    engine: duckdb
    properties:
      source: { kind: filesystem, mode: incremental_append, cursor_field: at, connection: { uri: in.csv } }
      preLand: [tokenize_pii]
    outputs: [folder]
  - id: copy
    pattern: acquisition
    engine: duckdb
    properties:
      source: { kind: filesystem, mode: incremental_append, cursor_field: at, connection: { uri: in.csv } }
    outputs: [file]
