// Which of dlt's sources a build means.
import { FluidError, listed, type RunContext } from '../../../../api/index.js';
import { files } from './files.js';
import { moduleNamed, userModule } from './module.js';
import { rest } from './rest.js';
import { SERVICES } from './services.js';
import { type DltSource, refuse } from './source.js';
import { tables } from './tables.js';

export const SOURCES = [tables, files, rest, userModule];

const each = (kinds: Iterable<string>, source: DltSource) => [...kinds].map((kind) => [kind, source] as const);
const KINDS = new Map([
  ...each('postgres mysql sqlite sql_database postgresql mariadb mssql sqlserver oracle sql'.split(' '), tables),
  ...each('filesystem file local s3 gcs azure sftp'.split(' '), files),
  ...each(['http', 'https', 'rest', 'rest_api', ...SERVICES.keys()], rest),
]);

export function sourceOf(context: RunContext): DltSource {
  if (moduleNamed(context) !== undefined) return userModule;
  const kind = context.source.kind.toLowerCase();
  const source = KINDS.get(kind);
  const { format = 'json' } = context.source.settings;
  if (source === rest && format !== 'json')
    throw new FluidError(
      'unsupported-source',
      `dlt reads an HTTP source as an API of JSON. For a file of ${format}, use engine: duckdb.`,
    );
  if (source && context.mode !== 'full_refresh' && context.source.cursorField === undefined)
    refuse(`dlt reads no log of ${kind}, so ${context.mode} needs a cursor_field.`);
  if (source) return source;
  const advice =
    kind === 'salesforce'
      ? 'Run "dlt init salesforce duckdb" beside the contract, install the requirements that it lists, and set dlt.source_module to salesforce.'
      : `Name yours in dlt.source_module; "dlt init --list-sources" shows those that dlt can fetch. Built in are ${listed([...KINDS.keys()], 30)}.`;
  throw new FluidError('unsupported-source', `dlt has no source of the kind "${kind}" built in. ${advice}`);
}
