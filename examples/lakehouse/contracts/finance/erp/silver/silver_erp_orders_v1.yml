# LakeLogic: an order with an unknown country or a negative amount is quarantined.
version: 1.0.0
info:
  title: Orders, cleaned
  table_name: silver_erp_orders
  target_layer: silver
  owner: finance
  status: deprecated
  classification: Financial
source:
  type: table
  path: "table:bronze_erp_orders"
links:
  - { name: countries, type: table, table: silver_reference_countries }
transformations:
  - upper: { fields: [country] }
    phase: pre
  - lookup: { field: country_name, reference: countries, on: country, key: code, value: name }
    phase: pre
model:
  fields:
    - { name: order_id, type: long, required: true }
    - { name: country, type: string, required: true }
    - { name: country_name, type: string, required: true }
    - { name: currency, type: string, required: true }
    - { name: amount, type: "decimal(12,2)", required: true }
quality:
  row_rules:
    - { name: positive_amount, sql: amount > 0 }
materialization:
  strategy: overwrite
  target_path: ../../../../lake/silver_erp_orders_v1.parquet
