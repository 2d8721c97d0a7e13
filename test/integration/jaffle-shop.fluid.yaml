fluidVersion: 0.7.5
kind: DataProduct
id: bronze.jaffle.shop
name: Jaffle shop
metadata: { layer: Bronze, owner: { team: shop } }
exposes:
  - exposeId: customers
    kind: table
    binding: { platform: local, format: csv, location: { path: "${JAFFLE_SHOP}/raw_customers.csv" } }
    contract:
      schema:
        - { name: id, type: bigint, tags: [primary-key] }
        - { name: first_name, type: varchar(40), required: true, sensitivity: pii }
        - { name: last_name, type: varchar(2), required: true, sensitivity: pii }
  - exposeId: orders
    kind: table
    binding: { platform: local, format: csv, location: { path: "${JAFFLE_SHOP}/raw_orders.csv" } }
    contract:
      schema:
        - { name: id, type: bigint, tags: [primary-key] }
        - { name: user_id, type: bigint, required: true }
        - { name: order_date, type: date, required: true }
        - name: status
          type: string
          validationRules: [{ type: enum, constraint: "placed, shipped, completed, return_pending, returned" }]
      quality:
        - { rule: known_customer, expression: user_id IN (SELECT id FROM customers), severity: error }
