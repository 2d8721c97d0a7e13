# ODCS: the file is edited in place, so a run has nothing to build and checks it.
apiVersion: v3.2.0
kind: DataContract
id: silver_reference_rates
name: Exchange rates
version: 1.0.0
status: active
team: { name: reference-data }
servers:
  - { server: files, type: local, format: csv, path: rates.csv }
schema:
  - name: rates
    properties:
      - { name: currency, logicalType: string, primaryKey: true, classification: public }
      - name: euros
        logicalType: number
        physicalType: DECIMAL(10,4)
        required: true
        logicalTypeOptions: { exclusiveMinimum: 0 }
