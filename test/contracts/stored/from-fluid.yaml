apiVersion: v3.2.0
kind: DataContract
id: silver.ferries.crossings
name: Crossings
version: 2.1.0
status: active
team:
  name: harbour
  members:
    - username: harbour@example.com
      role: owner
servers:
  - server: crossings
    type: s3
    location: s3://ferries/crossings/
    format: parquet
schema:
  - name: crossings
    physicalType: table
    properties:
      - name: id
        logicalType: integer
        physicalType: BIGINT
        primaryKey: true
      - name: fare
        logicalType: number
        physicalType: DECIMAL(8,2)
        required: true
        logicalTypeOptions:
          minimum: 0
          exclusiveMaximum: 1000
      - name: deck
        logicalType: string
        enum:
          - value: upper
          - value: lower
        quality:
          - id: mostly_decked
            severity: warning
            metric: nullValues
            mustBeLessOrEqualTo: 5
            unit: percent
      - name: left_at
        logicalType: timestamp
        physicalType: TIMESTAMP
        quality:
          - type: custom
            engine: fluid-contracts
            implementation:
              id: recent
              type: freshness
              selector: left_at
              window: P1D
              severity: critical
    quality:
      - id: not_free
        type: sql
        query: |-
          SELECT count(*) FROM (SELECT (
          sum(fare) > 0
          ) AS kept FROM {object}) AS judged WHERE kept IS NOT TRUE
        mustBe: 0
slaProperties:
  - property: latency
    value: 6
    unit: h
    element: crossings.left_at
  - property: availability
    value: 99.5%
customProperties:
  - property: fluidOriginal
    description: What it takes to convert this contract back to the FLUID that it came from. It promises nothing.
    value:
      - {path: [fluidVersion], was: 0.7.4, value: 0.7.5}
      - {path: [metadata, layer], value: Silver}
      - {path: [metadata, owner, slack], value: '#harbour'}
      - {path: [sovereignty], value: {jurisdiction: EU}}
      - {path: [exposes, crossings, binding, location, region], value: eu-north-1}
      - {path: [exposes, crossings, qos, freshnessSLO], value: PT6H}
      - {path: [exposes, crossings, contract, schema, fare, validationRules], was: [{type: range, constraint: '>= 0'}, {type: range, constraint: < 1000}], value: [{type: range, constraint: '>= 0 AND < 1000'}]}
      - {path: [exposes, crossings, contract, schema, deck, type], was: string, value: 'enum(''upper'', ''lower'')'}
      - {path: [exposes, crossings, contract, schema, deck, validationRules], was: [{type: enum, constraint: 'upper, lower'}]}
      - {path: [exposes, crossings, contract, dq, rules], was: [{id: mostly_decked, type: completeness, selector: deck, threshold: 0.95, operator: '>=', severity: warn}, {id: recent, type: freshness, selector: left_at, window: P1D, severity: error}, {id: crossings.left_at.latency, type: freshness, selector: left_at, window: PT6H, severity: warn, tags: [service-level]}], value: [{id: recent, type: freshness, selector: left_at, window: P1D, severity: critical}, {id: mostly_decked, type: completeness, selector: deck, threshold: 0.95, severity: warn}]}
      - {path: [builds], value: [{id: load, pattern: embedded-logic, engine: sql, properties: {sql: SELECT 1}, outputs: [crossings]}]}
