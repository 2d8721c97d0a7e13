import { suggest } from '../core/diagnostics/closest.js';
import { FluidError } from '../core/diagnostics/errors.js';
import { formatPointer } from '../core/diagnostics/position.js';
import type { Converted, Loss } from '../core/formats/conversion.js';
import { type ConvertOptions, convert, isConverted, readWritten } from '../core/formats/convert/convert.js';
import { fromLakeLogic } from '../core/formats/convert/from-lakelogic.js';
import { EXPORTERS } from '../core/formats/export/exporters.js';
import { SEMANTIC_EXPORTERS, statedBySemantics } from '../core/formats/export/semantic/exporters.js';
import { leftOutOf } from '../core/formats/lakelogic/left-out.js';
import { unmodelledKeys } from '../core/formats/unmodelled.js';
import { printJson, printYaml } from '../core/formats/yaml/print.js';
import { unknownColumn } from '../core/lint/rules/unknown-column.js';
import type { Contract } from '../core/model/contract.js';
import type { Mapping } from '../core/model/document.js';
import { listed } from '../core/model/wording.js';
import { selectDatasets } from './check/locate.js';
import { loadSoundContract } from './load-sound-contract.js';
import type { Services } from './services.js';

export type Syntax = 'yaml' | 'json';

/** Each option has a flag on `fluid export`. */
export interface ExportOptions extends ConvertOptions {
  /** `fluid`, `odcs`, `odps`, `duckdb`, `postgres`, `spark`, `snowflake`, `bigquery`, `jsonschema`, `avro`, `dbt`, `typescript`, `markdown`, `metricflow`, `snowflake-semantic` or `osi`. */
  readonly to: string;
  /** For FLUID and ODCS. By default, YAML. */
  readonly syntax?: Syntax | undefined;
  /** For the other targets: the datasets to export. By default, all. */
  readonly datasets?: readonly string[] | undefined;
}

const ALIASES = new Map(
  Object.entries({
    sql: 'duckdb',
    ddl: 'duckdb',
    postgresql: 'postgres',
    ts: 'typescript',
    md: 'markdown',
    dbtsources: 'dbt',
    snowflakesemantic: 'snowflake-semantic',
  }),
);

/** The format that a flag names. `JSON-Schema`, `ddl-postgres` and `sql:postgres` are understood too. */
export function formatNamed<Name extends string>(written: string, known: readonly Name[], aliases = ALIASES): Name {
  const plain = written.toLowerCase().replace(/^(sql|ddl)[-_:]|[-_:](sql|ddl)$|[-_ ]/g, '');
  const name = known.find((each) => each === plain) ?? known.find((each) => each === aliases.get(plain));
  if (name) return name;
  throw new FluidError('usage', `There is no format "${written}". ${suggest(written, known)}`);
}

export function printDocument(document: unknown, syntax: Syntax = 'yaml'): string {
  return syntax === 'json' ? printJson(document) : printYaml(document);
}

/** A contract as text of another format, with all that the text does not say. */
export async function exportContract(path: string, options: ExportOptions, services: Services): Promise<Converted> {
  const exporters = new Map(Object.entries({ ...EXPORTERS, ...SEMANTIC_EXPORTERS }));
  if (/^(lake[-_ ]?logic|olc)$/i.test(options.to))
    throw new FluidError('usage', 'LakeLogic contracts are read, and not written. Export to fluid or odcs.');
  const target = formatNamed(options.to, ['fluid', 'odcs', ...exporters.keys()]);
  const contract = await loadSoundContract(path, options.env, services);
  const exporter = exporters.get(target);
  if (exporter === undefined) return asContract(contract, target, options);

  const datasets = options.datasets?.length ? selectDatasets(contract, options.datasets) : contract.datasets;
  const chosen = { ...contract, datasets };
  const { text, losses } = exporter(chosen);
  const keys = unmodelledKeys(chosen, target in SEMANTIC_EXPORTERS ? statedBySemantics(chosen) : undefined);
  const left: Loss[] =
    keys.length > 0
      ? [
          {
            kind: 'dropped',
            subject: contract.id,
            message: `Left out wherever they stand: ${listed(keys, keys.length)}.`,
          },
        ]
      : [];
  return { text, losses: [...losses, ...left, ...leftOutOf(contract, options.env)] };
}

/** What was restored may name a column that has since been renamed or dropped. */
function danglingNames(document: Mapping): Loss[] {
  return [...unknownColumn.check(readWritten(document, ''))].map(({ at, message }) => ({
    kind: 'approximated',
    subject: formatPointer(at),
    message: `The result needs mending here: ${message}`,
  }));
}

function asContract(contract: Contract, target: string, options: ExportOptions): Converted {
  if (options.datasets?.length)
    throw new FluidError('usage', `--dataset does not apply to ${target}, which takes the whole contract.`);
  if (target !== contract.format.name) {
    const { document, losses } =
      contract.format.name === 'lakelogic'
        ? fromLakeLogic(contract, target === 'odcs' ? target : 'fluid', options)
        : convert(contract, options);
    return {
      text: printDocument(document, options.syntax),
      losses: [...losses, ...(isConverted(contract) ? danglingNames(document) : [])],
    };
  }
  if ((options.env ?? options.server) !== undefined || options.quality === false || options.sla === false)
    throw new FluidError(
      'usage',
      `${contract.source.file} is ${target.toUpperCase()} already, so it can only be written out whole.`,
    );
  const isAsWritten = options.syntax !== 'json' && !/^\s*\{/.test(contract.source.text);
  return {
    text: isAsWritten ? contract.source.text : printDocument(contract.source.document, options.syntax),
    losses: [],
  };
}
