import { FluidError, InvalidContractError } from '../core/diagnostics/errors.js';
import type { Converted } from '../core/formats/conversion.js';
import type { ConvertOptions } from '../core/formats/convert/convert.js';
import { IMPORTERS } from '../core/formats/import/importers.js';
import { FORMATS } from '../core/formats/schema/format-shapes.js';
import { writeNew } from '../core/formats/write-new.js';
import { exportContract, formatNamed, printDocument, type Syntax } from './export.js';
import { loadSoundContract } from './load-sound-contract.js';
import type { Services } from './services.js';

/** Each option has a flag on `fluid import`. */
export interface ImportOptions extends ConvertOptions {
  /** `odcs`, `fluid`, `sql`, `jsonschema`, `avro` or `dbt`. */
  readonly from: string;
  /** By default, ODCS; from ODCS, FLUID. */
  readonly as?: 'fluid' | 'odcs' | undefined;
  readonly syntax?: Syntax | undefined;
}

const ALIASES = new Map([
  ...['ddl', 'duckdb', 'postgres', 'postgresql', 'mysql', 'spark', 'snowflake', 'bigquery'].map(
    (dialect) => [dialect, 'sql'] as const,
  ),
  ['avsc', 'avro'],
]);

/** A contract made from another format's schema, with all that it does not say. */
export async function importContract(path: string, options: ImportOptions, services: Services): Promise<Converted> {
  const importers = new Map(Object.entries(IMPORTERS));
  const source = formatNamed(options.from, ['odcs', 'fluid', ...importers.keys()], ALIASES);
  const to = options.as ?? (source === 'odcs' ? 'fluid' : 'odcs');
  const file = services.files.label(path);
  const importer = importers.get(source);
  if (importer === undefined) {
    const { format } = await loadSoundContract(path, undefined, services);
    if (format.name !== source)
      throw new FluidError('usage', `${file} is ${FORMATS[format.name].title}, not ${source.toUpperCase()}.`);
    return exportContract(path, { ...options, to }, services);
  }
  try {
    const { draft, losses } = importer(await services.files.readText(path), file);
    const written = writeNew(draft, draft.name ?? file.replace(/^.*[\\/]/, '').replace(/(?<=.)\..*/, ''), to);
    return { text: printDocument(written.document, options.syntax), losses: [...losses, ...written.losses] };
  } catch (error) {
    if (!(error instanceof InvalidContractError)) throw error;
    throw new FluidError('unreadable-file', error.message.replace('The contract', file), { cause: error });
  }
}
