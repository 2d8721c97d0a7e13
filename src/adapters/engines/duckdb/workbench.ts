import { appendFileSync, writeFileSync } from 'node:fs';
import { BOOLEAN, DuckDBScalarFunction, VARCHAR } from '@duckdb/node-api';
import type { EngineOptions } from '../../../api/engine.js';
import type { Tap, Workbench } from '../../../api/workbench.js';
import { explainingFile } from '../../../core/diagnostics/system-errors.js';
import { duckdbDialect } from '../../../core/sql/duckdb/dialect.js';
import { printSql } from '../../../core/sql/printer.js';
import { name, type Sql, sql, text } from '../../../core/sql/sql.js';
import { attachedTable } from './attached-table.js';
import type { Connection } from './connection.js';
import { assembleDuckDb, type Outside } from './duckdb-engine.js';
import { loadExtension } from './extensions.js';

export async function openWorkbench(options: EngineOptions, outside: Outside): Promise<Workbench> {
  const tapped = new Set<string>();
  // A statement that starts again would otherwise leave its first rows twice.
  function onRetry(): void {
    for (const path of tapped) writeFileSync(path, '');
  }
  const { engine, connection, scratch, databases } = await assembleDuckDb(options, outside, {
    isConfined: false,
    onRetry,
  });
  const print = (query: Sql): string => printSql(query, duckdbDialect);
  let names = 0;
  return {
    ...engine,
    scratchPath: scratch.newPath,
    columnsOf: (query) => connection.describe(print(query)),
    sourceOf: (relation, label, declared) =>
      attachedTable({ from: print(relation), label, format: 'duckdb' }, declared, connection),
    async secret(bytes) {
      const variable = `_fluid_secret${names++}`;
      await engine.rows(sql`SET VARIABLE ${name(variable)} = unhex(${text(Buffer.from(bytes).toString('hex'))})`);
      return sql`getvariable(${text(variable)})`;
    },
    tap() {
      const path = scratch.newPath();
      const { keep, finish } = createTap(`_fluid_tap${names++}`, path, connection);
      tapped.add(path);
      return { keep, finish: () => finish().finally(() => tapped.delete(path)) };
    },
    attach: (file) => databases.borrow(file),
    load: (extension, work) => loadExtension(extension, work, outside.extensionFolder, connection),
  };
}

function createTap(functionName: string, path: string, connection: Connection): Tap {
  let failure: unknown;
  writeFileSync(path, '');
  connection.register(
    DuckDBScalarFunction.create({
      name: functionName,
      parameterTypes: [VARCHAR],
      returnType: BOOLEAN,
      // Or the optimiser may call it for a row twice, or not at all.
      volatile: true,
      mainFunction(_, input, output) {
        try {
          appendFileSync(path, `${input.getColumnValues(0).join('\n')}\n`);
        } catch (error) {
          failure ??= error;
        }
        for (let row = 0; row < input.rowCount; row++) output.setItem(row, true);
        output.flush();
      },
    }),
  );
  return {
    keep: (json) => sql`${name(functionName)}(${json})`,
    finish: () =>
      explainingFile('write', 'the temporary folder', failure ? Promise.reject(failure) : Promise.resolve(path)),
  };
}
