fluidVersion: 0.7.5
kind: DataProduct
id: silver.ferries.crossings
name: Crossings
metadata:
  layer: Silver
  owner: { team: harbour, email: harbour@example.com, slack: "#harbour" }
sovereignty: { jurisdiction: EU }
exposes:
  - exposeId: crossings
    version: 2.1.0
    kind: table
    binding:
      platform: aws
      format: parquet
      location: { bucket: ferries, path: crossings/, region: eu-north-1 }
    qos: { availability: 99.5%, freshnessSLO: PT6H }
    contract:
      schema:
        - { name: id, type: BIGINT, tags: [primary-key] }
        - {
            name: fare,
            type: "DECIMAL(8,2)",
            required: true,
            validationRules: [{ type: range, constraint: ">= 0 AND < 1000" }],
          }
        - { name: deck, type: "enum('upper', 'lower')" }
        - { name: left_at, type: TIMESTAMP }
      dq:
        rules:
          - { id: recent, type: freshness, selector: left_at, window: P1D, severity: critical }
          - { id: mostly_decked, type: completeness, selector: deck, threshold: 0.95, severity: warn }
      quality:
        - { rule: not_free, expression: sum(fare) > 0, severity: error }
builds:
  - { id: load, pattern: embedded-logic, engine: sql, properties: { sql: SELECT 1 }, outputs: [crossings] }
