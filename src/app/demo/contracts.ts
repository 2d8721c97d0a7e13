// The three contracts of the demo's shop.

const ORDERS = `fluidVersion: 0.7.4
kind: DataProduct
id: shop.orders
name: Orders
description: Every order of the web shop, as its nightly export has it. Rows that break a rule wait in the DLQ.
domain: checkout
tags: [orders, web]
metadata:
  layer: Bronze
  owner: { team: checkout, email: checkout@example.com }
builds:
  - id: load
    pattern: acquisition
    engine: duckdb
    capabilities: [incremental_append, full_refresh]
    properties:
      source:
        kind: filesystem
        connection: { uri: ../raw/orders-*.csv }
        mode: incremental_append
        cursor_field: ordered_at
        reader: { format: csv }
    outputs: [orders]
exposes:
  - exposeId: orders
    kind: table
    version: 1.0.0
    binding: { platform: local, format: csv, location: { path: ../data/orders.csv } }
    qos: { freshnessSLO: P3D }
    observability:
      alert:
        channels: [{ kind: file, path: ../alerts.ndjson }]
    contract:
      schema:
        - { name: order_id, type: bigint, required: true, tags: [primary-key] }
        - { name: ordered_at, type: timestamp, required: true }
        - { name: email, type: string, sensitivity: pii }
        - name: country
          type: string
          required: true
          validationRules: [{ type: enum, constraint: "DE,ES,FR,NL" }]
        - { name: sku, type: string, required: true }
        - name: quantity
          type: integer
          required: true
          validationRules: [{ type: range, constraint: ">= 1 AND <= 20" }]
`;

const SALES = `fluidVersion: 0.7.4
kind: DataProduct
id: shop.sales
name: Sales
description: Each order with its article and its price, and without its buyer.
domain: finance
tags: [orders]
metadata:
  layer: Silver
  owner: { team: analytics, email: analytics@example.com }
consumes:
  - { productId: shop.orders, exposeId: orders, versionConstraint: ^1.0.0 }
builds:
  - id: price
    pattern: embedded-logic
    engine: sql
    properties:
      sql: |
        SELECT order_id, ordered_at, country, article, category, CAST(quantity * price AS DECIMAL(10, 2)) AS amount
        FROM orders LEFT JOIN articles USING (sku)
      parameters:
        inputs: [{ name: articles, path: ../raw/articles.csv }]
    outputs: [sales]
exposes:
  - exposeId: sales
    kind: table
    version: 1.0.0
    binding: { platform: local, format: parquet, location: { path: ../data/sales.parquet } }
    qos: { completenessTarget: 0.99 }
    mcp: { sampling: { maxRows: 20 } }
    contract:
      schema:
        - { name: order_id, type: bigint, required: true, tags: [primary-key] }
        - { name: ordered_at, type: timestamp, required: true }
        - { name: country, type: string, required: true }
        - { name: article, type: string, required: true }
        - { name: category, type: string, required: true }
        - name: amount
          type: decimal(10,2)
          required: true
          validationRules: [{ type: range, constraint: "> 0" }]
`;

const REVENUE = `fluidVersion: 0.7.4
kind: DataProduct
id: shop.revenue
name: Daily revenue
description: Revenue and orders by day, country and category, for reports and for agents.
domain: finance
tags: [metrics]
metadata:
  layer: Gold
  owner: { team: analytics, email: analytics@example.com }
consumes:
  - { productId: shop.sales, exposeId: sales, versionConstraint: ^1.0.0 }
extensions:
  agentPermissions:
    default: allow
    grants:
      - principal: group:finance-agents
        maxRiskTier: controlled_operational
        allowedActions: [discover, explain, query]
        approvalRequiredActions: [create_ticket]
    actionTiers: { create_ticket: controlled_operational }
builds:
  - id: sum
    pattern: embedded-logic
    engine: sql
    properties:
      sql: |
        SELECT CAST(ordered_at AS DATE) AS day, country, category, count(*) AS orders, sum(amount) AS amount
        FROM sales GROUP BY ALL
    outputs: [daily_revenue]
exposes:
  - exposeId: daily_revenue
    kind: table
    version: 1.0.0
    binding: { platform: local, format: parquet, location: { path: ../data/daily_revenue.parquet } }
    qos: { freshnessSLO: P3D }
    mcp: { sampling: { maxRows: 20 } }
    policy:
      classification: Internal
      agentPolicy: { deniedUseCases: [training], maxTokensPerRequest: 20000, auditRequired: true }
    contract:
      schema:
        - { name: day, type: date, required: true }
        - { name: country, type: string, required: true }
        - { name: category, type: string, required: true }
        - { name: orders, type: bigint, required: true }
        - { name: amount, type: "decimal(18,2)", required: true }
    semantics:
      name: daily_revenue
      measures:
        - { name: amount_sum, agg: sum, expr: amount }
        - { name: orders_sum, agg: sum, expr: orders }
      dimensions:
        - { name: day, type: time }
        - { name: country, type: categorical }
        - { name: category, type: categorical }
      metrics:
        - { name: revenue, type: simple, measure: amount_sum, description: Sales in euros. }
        - { name: order_count, type: simple, measure: orders_sum, description: How many orders were placed. }
        - name: average_order
          type: ratio
          numerator: revenue
          denominator: order_count
          description: Revenue for each order.
`;

/** By their paths, each after those that it reads. */
export const CONTRACTS: ReadonlyMap<string, string> = new Map([
  ['contracts/orders.fluid.yaml', ORDERS],
  ['contracts/sales.fluid.yaml', SALES],
  ['contracts/revenue.fluid.yaml', REVENUE],
]);
