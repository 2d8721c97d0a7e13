entries:
  - entity: countries
    layer: silver
    active_version: v1
    contract_path: geo/silver_reference_countries_v1.yml

  - entity: rates
    layer: silver
    active_version: v1
    contract_path: currency/silver_reference_rates_v1.yml
