// Schemas in the manner of each tool, for the importers' tests and as the seeds of their fuzz.
const sql = (strings) => strings.raw[0].replaceAll('´', '`');

export const SQL = {
  postgres: sql`-- PostgreSQL database dump
\restrict k3y
SET standard_conforming_strings = on;
CREATE TYPE shop.state AS ENUM ('new', 'it''s paid');
CREATE TYPE shop.address AS (street text, zip character varying(5));
CREATE DOMAIN shop.sku AS text CONSTRAINT sku_check CHECK ((VALUE ~ '^[A-Z]{2}-\d+$'::text));
CREATE FUNCTION shop.stamp() RETURNS trigger LANGUAGE plpgsql AS $_$ BEGIN CREATE TABLE no (a int); END $_$;
CREATE TABLE shop.customers (id bigint NOT NULL, email text, home shop.address, tags text[], key text);
CREATE TABLE shop.orders (
    region character(2) NOT NULL,
    no integer NOT NULL,
    customer bigint,
    state shop.state,
    sku shop.sku,
    channel character varying(8) DEFAULT 'web'::character varying,
    total numeric(12,2),
    placed timestamp(3) with time zone,
    shipped timestamp with time zone,
    CONSTRAINT ships_later CHECK ((shipped >= placed)),
    CONSTRAINT c1 CHECK (((channel)::text = ANY ((ARRAY['web'::character varying, 'shop'::character varying])::text[]))),
    CONSTRAINT c2 CHECK (((total > ('-5'::integer)::numeric) AND (placed >= '2020-01-01 00:00:00+00'::timestamp with time zone)))
);
ALTER TABLE shop.orders OWNER TO someone;
ALTER TYPE shop.state ADD VALUE 'lost';
COMMENT ON COLUMN shop.orders.total IS 'In C:\';
COPY shop.customers (id, email) FROM stdin;
1	o'hara (; CREATE TABLE no (a int);
\.
ALTER TABLE ONLY shop.customers ADD CONSTRAINT customers_pkey PRIMARY KEY (id);
ALTER TABLE ONLY shop.orders ADD CONSTRAINT orders_pkey PRIMARY KEY (no, region);
CREATE UNIQUE INDEX by_email ON shop.customers USING btree (email);
CREATE UNIQUE INDEX one_new ON shop.orders USING btree (customer) WHERE (state = 'new'::shop.state);
CREATE TRIGGER stamping BEFORE INSERT ON shop.orders FOR EACH ROW EXECUTE FUNCTION shop.stamp();
ALTER TABLE ONLY shop.orders ADD CONSTRAINT fk FOREIGN KEY (customer) REFERENCES shop.customers(id) ON DELETE SET NULL;
`,
  mysql: sql`/*!40101 SET NAMES utf8mb4 */;
DROP TABLE IF EXISTS ´t´;
CREATE TABLE ´t´ ( # the only table
  ´id´ int(10) unsigned NOT NULL AUTO_INCREMENT,
  ´size´ enum('s','it\'s, big') CHARACTER SET utf8mb4 DEFAULT NULL COMMENT 'It\'s a size',
  ´price´ decimal(8,3) unsigned DEFAULT '0.000',
  ´seen´ timestamp NULL DEFAULT CURRENT_TIMESTAMP ON UPDATE CURRENT_TIMESTAMP,
  ´code´ varchar(9),
  PRIMARY KEY (´id´) USING BTREE, UNIQUE KEY ´pair´ (´size´,´price´), KEY ´by_seen´ (´seen´), FULLTEXT KEY ´f´ (´code´),
  CONSTRAINT ´t_chk_1´ CHECK ((´code´ in (_utf8mb4'a',_utf8mb4'b'))), CONSTRAINT ´bytes´ CHECK (length(´code´) < 4)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_0900_ai_ci COMMENT='Things';
INSERT INTO ´t´ VALUES (1,'a\\','b\');');
DELIMITER $$
CREATE DEFINER=´root´@´localhost´ PROCEDURE p() BEGIN SELECT 1; CREATE TABLE no (a int); END$$
DELIMITER ;
`,
  sqlserver: sql`SET ANSI_NULLS ON
GO
CREATE TABLE [dbo].[Order Heads]([Order ID] [int] IDENTITY(1,1) NOT NULL, [Level] [tinyint] NULL, [Note] [nvarchar](max) NULL,
 CONSTRAINT [PK] PRIMARY KEY CLUSTERED ([Order ID] ASC) WITH (PAD_INDEX = OFF) ON [PRIMARY]) ON [PRIMARY]
CREATE TABLE [dbo].[t]([Order ID] [int] NOT NULL, [Kind] [nchar](1) NULL)
GO
CREATE PROCEDURE p AS SELECT 1; CREATE TABLE #no (a int);
GO
ALTER TABLE [dbo].[t] WITH CHECK ADD CONSTRAINT [FK] FOREIGN KEY([Order ID]) REFERENCES [dbo].[Order Heads] ([Order ID])
GO
ALTER TABLE [dbo].[t] WITH CHECK ADD CONSTRAINT [CK] CHECK (([Kind]=N'a' OR [Kind]=N'b'))
ALTER TABLE [dbo].[t] ADD DEFAULT ('a') FOR [Kind]
EXEC sys.sp_addextendedproperty @name=N'MS_Description', @value=N'A or B', @level0type=N'SCHEMA', @level0name=N'dbo',
 @level1type=N'TABLE', @level1name=N't', @level2type=N'COLUMN', @level2name=N'Kind'
GO
`,
  sqlite: sql`PRAGMA foreign_keys=OFF;
BEGIN TRANSACTION;
CREATE TABLE IF NOT EXISTS "t" (id INTEGER PRIMARY KEY AUTOINCREMENT, anything, up REFERENCES t, n REAL NOT NULL ON CONFLICT FAIL);
CREATE TABLE sqlite_sequence(name,seq);
CREATE TRIGGER tr AFTER INSERT ON t BEGIN UPDATE t SET n = CASE WHEN 1 THEN 2 END; DROP TABLE t; END;
CREATE UNIQUE INDEX i ON t (n DESC);
COMMIT;
`,
  duckdb: sql`CREATE TABLE t(id UBIGINT PRIMARY KEY, s STRUCT("a b" DECIMAL(4,1), c VARCHAR[])[], m MAP(VARCHAR, INTEGER),
  e ENUM('x', 'y') DEFAULT('x'), range INTEGER CHECK(range < 5));`,
  snowflake: sql`create or replace TRANSIENT TABLE DB.S.T cluster by (ID)(ID NUMBER(38,0) NOT NULL autoincrement start 1 increment 1 noorder,
  N INT, V VARIANT, AT TIMESTAMP_NTZ(9) COMMENT 'When', constraint PK primary key (ID) rely) COMMENT='Things';`,
  bigquery: sql`CREATE TABLE ´my-project.shop.t´ (id INT64 NOT NULL OPTIONS(description="The \"id\""), n INT, p NUMERIC(10, 2),
  boxes ARRAY<STRUCT<grams INT64 NOT NULL, tags ARRAY<STRING(3)>>>, PRIMARY KEY (id) NOT ENFORCED)
PARTITION BY DATE(_PARTITIONTIME) OPTIONS(labels=[("a", "b")], description="""Things""");`,
  spark: sql`CREATE TABLE main.shop.t (id BIGINT NOT NULL COMMENT 'The id', m MAP<STRING, DECIMAL(5,2)>,
  s STRUCT<a: INT NOT NULL COMMENT 'Inner', ´b c´: ARRAY<DATE>>)
USING delta PARTITIONED BY (day DATE) COMMENT 'Things' TBLPROPERTIES ('a' = 'b');`,
};

export const JSON_SCHEMA = {
  $schema: 'https://json-schema.org/draft/2020-12/schema',
  title: 'orders',
  $comment: 'primary key: ["no","region"]',
  type: 'object',
  required: ['region', 'no', 'state'],
  allOf: [{ properties: { no: { minimum: 1 } } }],
  properties: {
    region: { type: 'string', minLength: 2, pattern: '^[A-Z]+$' },
    no: { type: 'integer', format: 'int32' },
    state: { anyOf: [{ $ref: '#/$defs/state' }, { type: 'null' }] },
    total: { type: ['number', 'null'], $comment: 'decimal(12,2)', exclusiveMinimum: 0 },
    kind: { oneOf: [{ const: 1 }, { const: 2 }] },
    email: { type: 'string', format: 'email', nullable: true },
    placed: { type: 'string', format: 'date-time' },
    boxes: { type: 'array', maxItems: 2, items: { $ref: '#/$defs/box' } },
    counts: { type: 'object', propertyNames: { maxLength: 3 }, additionalProperties: { type: 'integer' } },
  },
  $defs: {
    state: { enum: ['new', 'paid'] },
    box: {
      type: 'object',
      required: ['grams'],
      properties: { grams: { type: 'number' }, inner: { $ref: '#/$defs/box' } },
    },
  },
};

export const AVRO = {
  type: 'record',
  name: 'orders',
  namespace: 'shop',
  doc: 'One row for each order',
  primaryKey: ['no', 'region'],
  fields: [
    { name: 'region', type: 'string' },
    { name: 'no', type: 'int', doc: 'Counts from 1' },
    { name: 'state', type: ['null', { type: 'enum', name: 'State', symbols: ['NEW', 'PAID'] }], default: null },
    { name: 'was', type: ['shop.State', 'null'] },
    { name: 'total', type: ['null', { type: 'bytes', logicalType: 'decimal', precision: 12, scale: 2 }] },
    { name: 'placed', type: ['null', { type: 'long', logicalType: 'timestamp-millis' }] },
    { name: 'hash', type: ['null', { type: 'fixed', name: 'Hash', size: 4 }] },
    { name: 'either', type: ['null', 'int', 'string'] },
    { name: 'counts', type: ['null', { type: 'map', values: 'long' }] },
    {
      name: 'boxes',
      type: {
        type: 'array',
        items: {
          type: 'record',
          name: 'Box',
          fields: [
            { name: 'grams', type: 'double' },
            { name: 'inner', type: ['null', 'Box'] },
          ],
        },
      },
    },
  ],
};

export const DBT = `version: 2
sources:
  - name: shop
    tables:
      - name: customers
        columns:
          - { name: id, data_type: bigint, tests: [unique, not_null] }
models:
  - name: orders
    description: "{% raw %}Has {{ braces }}{% endraw %}"
    config: { tags: [daily], meta: { primary_key: [no, region] } }
    constraints:
      - { type: check, name: ships_later, expression: shipped >= placed }
    data_tests:
      - dbt_utils.unique_combination_of_columns:
          arguments: { combination_of_columns: [customer, placed] }
    columns:
      - { name: region, data_type: varchar(2), constraints: [{ type: not_null }] }
      - { name: no, data_type: integer }
      - name: customer
        data_type: bigint
        tests:
          - relationships: { to: "source('shop', 'customers')", field: id }
      - name: state
        tags: [pii]
        data_tests:
          - accepted_values: { arguments: { values: [new, paid] } }
      - name: total
        data_type: numeric(12, 2)
        data_tests:
          - dbt_utils.expression_is_true: { expression: "<> 13" }
      - name: items
        data_tests:
          - dbt_utils.accepted_range: { min_value: 0, max_value: 10, inclusive: false }
      - { name: placed, data_type: date }
      - { name: shipped, data_type: date, description: '{{ doc("shipped") }}' }
`;

export const SOURCES = [
  ...Object.entries(SQL).map(([name, text]) => [name, 'sql', text]),
  ['JSON Schema', 'jsonschema', JSON.stringify(JSON_SCHEMA, null, 1)],
  ['Avro', 'avro', JSON.stringify(AVRO, null, 1)],
  ['dbt', 'dbt', DBT],
];
