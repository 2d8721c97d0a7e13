fluidVersion: 0.7.4
kind: DataProduct
id: ferry_crossings
name: ferry crossings
metadata:
  owner: {}
lifecycle:
  state: preview
exposes:
  - exposeId: crossings
    kind: table
    binding:
      platform: postgres
      format: postgres_table
      location:
        database: ferries
        schema: public
        table: crossings_v2
      properties:
        host: db.example.com
        port: '5432'
      labels:
        server: prod
    contract:
      schema:
        - name: id
          type: int32
          tags:
            - primary-key
        - name: fare
          type: number
          validationRules:
            - type: range
              constraint: '> 0'
        - name: departure
          type: timestamp
        - name: stops
          type: array
      dq:
        rules:
          - id: crossings.rowCount
            type: anomaly_detection
            selector: '*'
            threshold: 0
            operator: '>'
            severity: error
          - id: crossings.rowCount#2
            type: anomaly_detection
            selector: '*'
            threshold: 1000000
            operator: <
            severity: error
extensions:
  fluidContracts:
    exposes:
      crossings:
        name: crossings
        properties:
          - name: left_at
            physicalName: departure
            logicalType: timestamp
            logicalTypeOptions:
              format: dd.MM.yyyy HH:mm
          - name: stops
            logicalType: array
            items:
              logicalType: string
    slaProperties:
      - property: retention
        value: 3
        unit: 'y'
        element: crossings.left_at
    original:
      - {path: [apiVersion], was: v3.1.0, value: v3.0.2}
      - {path: [id], was: ferry_crossings, value: ferry crossings}
      - {path: [version], was: 1.0.0, value: '2027.1'}
      - {path: [status], was: draft, value: proposed}
      - {path: [price], value: {priceAmount: 9.5, priceCurrency: EUR, priceUnit: month}}
      - {path: [servers, prod, type], was: custom, value: postgres}
      - {path: [servers, prod, host], value: db.example.com}
      - {path: [servers, prod, port], value: 5432}
      - {path: [servers, prod, format], was: postgres_table}
      - {path: [servers, dev], value: {server: dev, type: local, path: crossings.csv, format: csv}, index: 1}
      - {path: [schema, crossings, properties, id, physicalType], was: int32, value: int}
      - {path: [schema, crossings, properties, id, examples], value: [1]}
      - {path: [schema, crossings, properties, fare, logicalTypeOptions, minimum], value: 0}
      - {path: [schema, crossings, properties, fare, logicalTypeOptions, exclusiveMinimum], was: 0, value: true}
      - {path: [schema, crossings, properties, left_at, logicalType], was: timestamp, value: date}
      - {path: [schema, crossings, quality], was: [{name: crossings.rowCount, metric: rowCount, mustBeGreaterThan: 0}, {name: crossings.rowCount#2, metric: rowCount, mustBeLessThan: 1000000}], value: [{rule: rowCount, mustBeGreaterThan: 0, mustBeLessThan: 1000000, dimension: completeness}]}
      - {path: [schema, crossings, physicalType], was: table}
      - {path: [name], was: ferry crossings}
