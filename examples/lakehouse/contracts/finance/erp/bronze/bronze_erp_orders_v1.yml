# LakeLogic: the ERP's export, typed and otherwise as it came.
version: 1.0.0
info:
  title: Orders, as delivered
  table_name: bronze_erp_orders
  target_layer: bronze
  owner: finance
  status: active
  classification: Financial
source:
  type: landing
  path: ../../../../landing/orders.csv
model:
  fields:
    - { name: order_id, type: long, required: true }
    - { name: country, type: string }
    - { name: currency, type: string }
    - { name: amount, type: "decimal(12,2)" }
materialization:
  strategy: overwrite
  target_path: ../../../../lake/bronze_erp_orders.parquet
