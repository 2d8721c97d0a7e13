// A contract's builds, read so that no variable's value can reach a generated file.
import { readCookbook } from '../../../core/formats/fluid/recipes/cookbook.js';
import { variableMark } from '../../../core/generate/dbt/jinja.js';
import type { Variable } from '../../../core/generate/dbt/outline.js';
import { isMapping, type Mapping } from '../../../core/model/document.js';
import type { Cookbook } from '../../../core/model/recipe.js';
import { mapVariables } from '../../../core/model/variable.js';
import type { Job } from '../../apply/job.js';

const mapValues = (mapping: Mapping, map: (value: unknown, key: string) => unknown): Mapping =>
  Object.fromEntries(Object.entries(mapping).map(([key, value]) => [key, map(value, key)]));

/** Its SQL and parameters have marks in place of `variables`. Embedded SQL under the engine dbt is a SQL build too. */
export function readBuilds({ contract, options, services }: Job): { cookbook: Cookbook; variables: Variable[] } {
  const variables: Variable[] = [];
  function marked(value: unknown, parameters: readonly string[]): unknown {
    if (Array.isArray(value)) return value.map((item) => marked(item, parameters));
    if (isMapping(value)) return mapValues(value, (member) => marked(member, parameters));
    if (typeof value !== 'string') return value;
    return mapVariables(value, (name, fallback) =>
      parameters.includes(name.replace(/^parameters\./, ''))
        ? undefined
        : variableMark(variables.push({ name, fallback }) - 1),
    );
  }

  function step(written: unknown): unknown {
    if (Array.isArray(written)) return written.map(step);
    if (!isMapping(written) || !isMapping(written.properties)) return written;
    const { sql, parameters, stages } = written.properties;
    if (sql === undefined && stages === undefined) return written;
    const { inputs, ...values } = isMapping(parameters) ? parameters : {};
    const own = stages
      ? { stages: step(stages) }
      : {
          sql: marked(sql, Object.keys(values)),
          parameters: { ...mapValues(values, (value) => marked(value, [])), ...(inputs !== undefined && { inputs }) },
        };
    const engine = /^dbt(-duckdb)?$/.test(String(written.engine)) && { engine: 'sql' };
    return { ...written, ...engine, properties: { ...written.properties, ...own } };
  }

  const { document } = contract.source;
  const changed = isMapping(document)
    ? mapValues(document, (value, key) => (/^builds?$/.test(key) ? step(value) : value))
    : document;
  const source = { ...contract.source, document: changed };
  return { cookbook: readCookbook({ ...contract, source }, services.variables, options.env), variables };
}
