# LakeLogic: the region takes the place of the country's name, which breaks the readers of v1.
version: 2.0.0
info:
  title: Orders, cleaned
  table_name: silver_erp_orders
  target_layer: silver
  owner: finance
  status: active
  classification: Financial
source:
  type: table
  path: "table:bronze_erp_orders"
links:
  - { name: countries, type: table, table: silver_reference_countries }
transformations:
  - upper: { fields: [country] }
    phase: pre
  - lookup: { field: region, reference: countries, on: country, key: code, value: region }
    phase: pre
model:
  fields:
    - { name: order_id, type: long, required: true }
    - { name: country, type: string, required: true }
    - { name: region, type: string, required: true }
    - { name: currency, type: string, required: true }
    - { name: amount, type: "decimal(12,2)", required: true }
quality:
  row_rules:
    - { name: positive_amount, sql: amount > 0 }
materialization:
  strategy: overwrite
  target_path: ../../../../lake/silver_erp_orders_v2.parquet
