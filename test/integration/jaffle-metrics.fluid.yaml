fluidVersion: 0.7.6
kind: DataProduct
id: gold.jaffle.metrics
name: Jaffle shop metrics
metadata: { layer: Gold, owner: { team: shop } }
exposes:
  - exposeId: customers
    kind: table
    binding: { platform: local, format: csv, location: { path: raw_customers.csv } }
    contract:
      schema:
        - { name: id, type: bigint }
        - { name: first_name, type: string }
        - { name: last_name, type: string }
    semantics:
      entities: [{ name: customer, type: primary, expr: id }]
      dimensions:
        - {
            name: half,
            type: categorical,
            expr: "CASE WHEN last_name < 'H' THEN 'early' WHEN last_name < 'S' THEN 'late' END",
          }
      measures: [{ name: customer_count, agg: count, expr: id, createMetric: true }]

  - exposeId: orders
    kind: table
    binding: { platform: local, format: csv, location: { path: raw_orders.csv } }
    contract:
      schema:
        - { name: id, type: bigint }
        - { name: user_id, type: bigint }
        - { name: order_date, type: date }
        - { name: status, type: string }
    semantics:
      defaultAggTimeDimension: ordered
      entities:
        - { name: purchase, type: primary, expr: id }
        - { name: customer, type: foreign, expr: user_id }
      dimensions:
        - { name: ordered, type: time, expr: order_date }
        - { name: status, type: categorical }
        - { name: is_back, type: categorical, expr: "status LIKE 'return%'" }
      measures:
        - { name: order_count, agg: count, expr: "*", createMetric: true }
        - { name: buyers, agg: count_distinct, expr: user_id, createMetric: true }
        - {
            name: last_ids,
            agg: sum,
            expr: id,
            nonAdditiveDimension: { name: ordered, windowChoice: max },
            createMetric: true,
          }
        - { name: first_ids, agg: sum, expr: id, nonAdditiveDimension: { windowChoice: min }, createMetric: true }
      metrics:
        - { name: returns, type: simple, measure: order_count, filter: is_back }
        - {
            name: early_orders,
            type: simple,
            measure: order_count,
            filter: "customer__half = 'early' AND status <> '{{ x }}'",
          }
        - { name: last_completed_ids, type: simple, measure: last_ids, filter: status = 'completed' }
        - { name: return_rate, type: ratio, numerator: returns, denominator: order_count }
        - { name: orders_per_return, type: derived, expr: order_count / returns }
        - { name: orders_per_customer, type: ratio, numerator: order_count, denominator: customer_count }
        - name: not_odd
          description: "It's \"{{ 1 + 1 }}\"\n{% raw %}"
          type: simple
          measure: order_count
          filter: |-
            length('it''s {{ 1 + 1 }}
            {% if %}\') = 26 -- a comment
            AND status <> 'placed'

  - exposeId: payments
    kind: table
    binding: { platform: local, format: csv, location: { path: raw_payments.csv } }
    contract:
      schema:
        - { name: id, type: bigint }
        - { name: order_id, type: bigint }
        - { name: payment_method, type: string }
        - { name: amount, type: bigint }
    semantics:
      entities:
        - { name: payment, type: primary, expr: id }
        - { name: purchase, type: foreign, expr: order_id }
      dimensions: [{ name: method, type: categorical, expr: payment_method }]
      measures:
        - { name: amount, agg: sum, createMetric: true }
        - { name: dollars, agg: sum, expr: amount / 100, createMetric: true }
        - { name: mean, agg: avg, expr: amount, createMetric: true }
        - { name: least, agg: min, expr: amount, createMetric: true }
        - { name: most, agg: max, expr: amount, createMetric: true }
        - { name: middle, agg: median, expr: amount, createMetric: true }
        - { name: p90, agg: percentile, expr: amount, aggParams: { percentile: 0.9 }, createMetric: true }
        - {
            name: p25,
            agg: percentile,
            expr: amount,
            aggParams: { percentile: 0.25, useDiscretePercentile: true },
            createMetric: true,
          }
        - { name: p100, agg: percentile, expr: amount, aggParams: { percentile: 1 }, createMetric: true }
        - { name: payment_count, agg: count, expr: id }
      metrics:
        - { name: coupons, type: simple, measure: amount, filter: payment_method = 'coupon' }
        - { name: coupon_share, type: ratio, numerator: coupons, denominator: amount }
        - { name: net, type: derived, expr: amount - coupons, inputMetrics: [amount, coupons] }
        - { name: net_per_payment, type: derived, expr: net / payment_count }
        - { name: large_net_per_payment, type: derived, expr: net_per_payment * 2, filter: amount > 2000 }
        - {
            name: card_mean,
            type: ratio,
            numerator: amount,
            denominator: payment_count,
            filter: method = 'credit_card',
          }
        - { name: net_per_order, type: ratio, numerator: net, denominator: order_count }
        - { name: amount_per_customer, type: ratio, numerator: amount, denominator: customer_count }
