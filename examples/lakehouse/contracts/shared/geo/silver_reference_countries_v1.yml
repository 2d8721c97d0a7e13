# FLUID: reference data that every domain looks up.
fluidVersion: 0.7.5
kind: DataProduct
id: silver_reference_countries
name: Countries
metadata:
  layer: Silver
  owner: { team: reference-data }
  classification: public
lifecycle: { state: active }
builds:
  - id: load
    pattern: embedded-logic
    engine: sql
    properties:
      sql: SELECT code, name, region FROM delivered
      parameters:
        inputs:
          - { name: delivered, path: ../../../landing/countries.csv }
    outputs: [countries]
exposes:
  - exposeId: countries
    kind: table
    version: 1.0.0
    binding:
      platform: local
      format: parquet
      location: { path: ../../../lake/silver_reference_countries.parquet }
    contract:
      schema:
        - { name: code, type: VARCHAR, required: true, tags: [primary-key] }
        - { name: name, type: VARCHAR, required: true }
        - { name: region, type: VARCHAR, required: true }
