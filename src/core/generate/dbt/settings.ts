// The files that say what the project is, and which databases it opens.
import { unrendered } from '../../formats/export/dbt.js';
import { nameGiver, plainName } from '../../formats/export/names.js';
import { unlessEmpty } from '../../formats/odcs/write-constraint.js';
import type { Mapping } from '../../model/document.js';
import { quoteName } from '../../sql/duckdb/quoting.js';
import { type Outline, type Place, sourcesOf } from './outline.js';

/** The project's own database, which has the stages and a copy of each expose that is a file. */
const OWN = 'work';

/** dbt would put the target's schema before a model's own. */
export const SCHEMA_MACRO = `{% macro generate_schema_name(custom_schema_name, node) -%}
  {{ custom_schema_name or target.schema }}
{%- endmacro %}
`;

export const IGNORED = `logs/\ntarget/\n${OWN}.duckdb*\n`;

export interface Database {
  readonly name: string;
  readonly isWritten: boolean;
}

/** By their paths. Each goes by its file's name where it can, as the views in it expect. */
export function databasesOf(outline: Outline): Map<string, Database> {
  const pathsOf = (places: readonly (Place | undefined)[]): string[] =>
    places.flatMap((place) => (place?.is === 'table' ? [place.path] : []));
  const written = pathsOf(outline.models.map(({ expose }) => expose?.place));
  const read = pathsOf(sourcesOf(outline).map(({ place }) => place));
  const legal = (name: string): string => (/^[\w-]+$/.test(name) ? name : plainName(name));
  const give = nameGiver({ legal, ignoresCase: true, reserved: [OWN, 'main', 'memory', 'system', 'temp'] });
  return new Map(
    [...new Set([...read, ...written])].map((path) => [
      path,
      { name: give(path.replace(/^.*\//, '').replace(/\..*/, '')), isWritten: written.includes(path) },
    ]),
  );
}

export function projectSettings(name: string): Mapping {
  return {
    name,
    profile: name,
    'require-dbt-version': '>=1.10.8',
    flags: { send_anonymous_usage_stats: false },
    models: { [name]: { '+materialized': 'table' } },
  };
}

export function profile(name: string, databases: ReadonlyMap<string, Database>): Mapping {
  const attach = [...databases].map(([path, database]) => ({
    path: unrendered(path),
    alias: quoteName(database.name),
    read_only: !database.isWritten,
  }));
  const local = {
    type: 'duckdb',
    path: `${OWN}.duckdb`,
    // Whichever DuckDB dbt has, ours must be able to read what it writes.
    config_options: { storage_compatibility_version: 'v1.0.0' },
    settings: { TimeZone: 'UTC' },
    attach: unlessEmpty(attach),
  };
  return { [name]: { target: 'local', outputs: { local } } };
}
