entries:
  - entity: orders
    layer: bronze
    active_version: v1
    contract_path: erp/bronze/bronze_erp_orders_v1.yml

  # v1 stays live until its last reader, gold_sales_countries, has moved to v2.
  - entity: orders
    layer: silver
    active_version: v1
    contract_path: erp/silver/silver_erp_orders_v1.yml

  - entity: orders
    layer: silver
    active_version: v2
    contract_path: erp/silver/silver_erp_orders_v2.yml
