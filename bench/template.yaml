labels:
  # Who pays for it.
  cost-center: "finance"
exposes[]:
  tags: [audited]
  contract:
    dq:
      rules:
        - id: customer_known
          type: completeness
          selector: customer_id
          severity: warn
