// What the user's own code is given to read.
import type { Code } from '../../api/runner.js';
import { FluidError } from '../../core/diagnostics/errors.js';
import type { Programming } from '../../core/model/recipe.js';
import { join, name, type Sql, sql, text } from '../../core/sql/sql.js';
import type { Upstream } from '../check/locate-link.js';
import type { Attempt } from './job.js';
import { openInput, openUpstream } from './sql-inputs.js';

export function codeOf(attempt: Attempt, work: Programming): Code {
  const { repository, language, text: written, inputs, models } = work;
  const { contract, cookbook, recipe, options, services, signal, upstreams = [] } = attempt;
  const siblings = cookbook.recipes
    .filter(({ id }) => recipe.needs.some(({ build }) => build === id))
    .flatMap(({ outputs }) => outputs.filter((dataset) => !recipe.outputs.includes(dataset)))
    .map((dataset): Upstream => ({ contract, dataset, env: options.env }));

  async function asFile(label: string, rows: Sql, bench = attempt.bench): Promise<{ name: string; path: string }> {
    const path = `${attempt.bench.scratchPath()}.parquet`;
    const described = await bench.rows(sql`DESCRIBE SELECT * FROM ${rows}`);
    // DuckDB would write an integer of 128 bits as a double.
    const columns = described.map(([column, type]) => {
      const own = name(String(column));
      return /^U?HUGEINT$/.test(String(type)) ? sql`CAST(${own} AS DECIMAL(38, 0)) AS ${own}` : own;
    });
    await bench.rows(sql`COPY (SELECT ${join(columns)} FROM ${rows}) TO ${text(path)} (FORMAT parquet)`);
    return { name: label, path };
  }

  /** On a workbench of its own, since one keeps a DuckDB file locked, and the code may write to that file. */
  async function copyOf(label: string, upstream: Upstream): ReturnType<typeof asFile> {
    const bench = await services.openWorkbench({ memoryLimit: options.memoryLimit, signal });
    try {
      return await asFile(label, await openUpstream({ ...attempt, bench }, upstream), bench);
    } finally {
      await bench.close();
    }
  }

  return {
    repository,
    language,
    text: written,
    region: recipe.region,
    models,
    async inputs() {
      const names = inputs.map(({ dataset }) => dataset.name);
      const twice = names.find((each, index) => names.indexOf(each) < index);
      if (twice !== undefined)
        throw new FluidError(
          'invalid-contract',
          `Two inputs of ${recipe.id} are called ${twice}. Give each its own name.`,
        );
      const all = [...upstreams, ...siblings];
      const files = [];
      for (const input of inputs) files.push(await asFile(input.dataset.name, await openInput(attempt, input)));
      for (const upstream of all) {
        const own = upstream.dataset.name;
        if (names.includes(own)) continue;
        // A name that two products share goes with its product's.
        const isShared = all.some((other) => other !== upstream && other.dataset.name === own);
        files.push(await copyOf(isShared ? `${upstream.contract.id}.${own}` : own, upstream));
      }
      return files;
    },
  };
}
