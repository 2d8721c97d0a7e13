apiVersion: v3.2.0
kind: DataContract
id: jaffle-shop
version: 1.0.0
status: active
servers:
  - { server: seeds, type: local, format: csv, path: "${JAFFLE_SHOP}/{object}.csv" }
schema:
  - name: customers
    physicalName: raw_customers
    properties:
      - { name: id, logicalType: integer, primaryKey: true }
      - { name: first_name, logicalType: string, required: true, classification: restricted }
      - name: last_name
        logicalType: string
        required: true
        classification: restricted
        logicalTypeOptions: { pattern: '^[A-Z]\.$' }
  - name: orders
    physicalName: raw_orders
    properties:
      - { name: id, logicalType: integer, primaryKey: true }
      - name: customer_id
        physicalName: user_id
        logicalType: integer
        required: true
        relationships: [{ to: customers.id }]
      - { name: order_date, logicalType: date, required: true, logicalTypeOptions: { minimum: 2018-01-01 } }
      - name: status
        logicalType: string
        required: true
        enum:
          [{ value: placed }, { value: shipped }, { value: completed }, { value: return_pending }, { value: returned }]
    quality:
      - id: every_order_is_paid
        type: sql
        query: SELECT count(*) FROM {object} WHERE id NOT IN (SELECT order_id FROM payments)
        mustBe: 0
  - name: payments
    physicalName: raw_payments
    properties:
      - { name: id, logicalType: integer, primaryKey: true }
      - name: order_id
        logicalType: integer
        required: true
        relationships: [{ to: orders.id }]
      - name: payment_method
        logicalType: string
        quality:
          - id: known_method
            metric: invalidValues
            arguments: { validValues: [credit_card, coupon, bank_transfer, gift_card] }
            mustBe: 0
      - { name: amount, logicalType: integer, required: true, logicalTypeOptions: { minimum: 0, multipleOf: 100 } }
