# FLUID. This domain has no registry, so its files' names say what is live.
fluidVersion: 0.7.5
kind: DataProduct
id: gold_sales_summary
name: Sales by region, in euros
metadata:
  layer: Gold
  owner: { team: analytics }
  classification: internal
lifecycle: { state: active }
consumes:
  - { productId: silver_erp_orders, exposeId: silver_erp_orders, versionConstraint: ^2.0.0 }
  - { productId: silver_reference_rates, exposeId: rates }
builds:
  - id: summarise
    pattern: embedded-logic
    engine: sql
    properties:
      sql: >
        SELECT region, count(*) AS orders, round(sum(amount * euros), 2) AS revenue
        FROM silver_erp_orders LEFT JOIN rates USING (currency)
        GROUP BY region
    outputs: [gold_sales_summary]
exposes:
  - exposeId: gold_sales_summary
    kind: table
    version: 1.0.0
    binding:
      platform: local
      format: parquet
      location: { path: ../../lake/gold_sales_summary.parquet }
    contract:
      schema:
        - { name: region, type: VARCHAR, required: true, tags: [primary-key] }
        - { name: orders, type: BIGINT, required: true }
        - { name: revenue, type: "DECIMAL(18,2)", required: true }
