# LakeLogic: it still reads v1 of the orders, which it names with its version.
version: 1.0.0
info:
  title: Orders by country
  table_name: gold_sales_countries
  target_layer: gold
  owner: analytics
  status: active
  classification: Financial
source:
  type: table
  path: "table:silver_erp_orders_v1"
transformations:
  - sql: SELECT country_name, count(*) AS orders FROM source GROUP BY country_name
    phase: pre
model:
  fields:
    - { name: country_name, type: string, required: true }
    - { name: orders, type: long, required: true }
materialization:
  strategy: overwrite
  target_path: ../../lake/gold_sales_countries.parquet
