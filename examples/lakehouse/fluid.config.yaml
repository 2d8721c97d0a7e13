# Try, in this folder:
#   fluid run --all
#   fluid run --table silver_erp_orders --contract-version v2
#   fluid registry list
#   fluid impact silver_reference_countries.region
exclude: [lake]
lint:
  file-name: error
  uncleaned-lookup: error
