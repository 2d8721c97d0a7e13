import type { Exporter } from '../conversion.js';
import { writeAvro } from './avro.js';
import { writeDbt } from './dbt.js';
import { DIALECTS } from './ddl/dialects.js';
import { writeDdl } from './ddl/write-ddl.js';
import { writeJsonSchema } from './json-schema.js';
import { exporter } from './ledger.js';
import { writeMarkdown } from './markdown/write-markdown.js';
import { writeOdps } from './odps.js';
import { writeTypeScript } from './typescript.js';

const ddl = (name: keyof typeof DIALECTS): Exporter =>
  exporter('physical', (contract, ledger) => writeDdl(contract, ledger, DIALECTS[name]));

/** The targets of `export --to`, besides the contract formats. */
export const EXPORTERS = {
  odps: exporter('logical', writeOdps),
  duckdb: ddl('duckdb'),
  postgres: ddl('postgres'),
  spark: ddl('spark'),
  snowflake: ddl('snowflake'),
  bigquery: ddl('bigquery'),
  jsonschema: exporter('logical', writeJsonSchema),
  avro: exporter('logical', writeAvro),
  dbt: exporter('physical', writeDbt),
  typescript: exporter('logical', writeTypeScript),
  markdown: exporter('logical', writeMarkdown),
} as const satisfies Record<string, Exporter>;
