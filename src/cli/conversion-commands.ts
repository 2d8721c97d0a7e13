// The flags of the commands that turn a contract into something else, or something else into a contract.
import type { Command } from 'commander';
import { choiceOption, collect, type Declarer } from './declare.js';

const TARGETS =
  'fluid, odcs, odps, duckdb, postgres, spark, snowflake, bigquery, jsonschema, avro, dbt, typescript, markdown, metricflow, snowflake-semantic or osi';

export function declareConversionCommands({ command, run, host }: Declarer, program: Command): void {
  const conversion = (name: string, description: string, example: string, parent?: Command): Command =>
    command(name, description, example, parent)
      .argument('<file>')
      .option('-o, --output <file>', 'write the result to a file (default: standard output)')
      .addOption(
        choiceOption('-f, --format <syntax>', "for a contract (default: as the output's name shows, else yaml)", [
          'yaml',
          'json',
        ]),
      )
      .option('--env <name>', 'apply an environment')
      .option('--server <name>', 'the ODCS server that becomes the FLUID binding (default: the first)')
      .option('--no-round-trip', 'between FLUID and ODCS, leave out what only the way back needs');
  const load = () => import('./convert.js');

  conversion(
    'export',
    'Write a contract in another format, and list what that loses',
    'fluid export orders.odcs.yaml --to postgres -o orders.sql',
  )
    .requiredOption('--to <format>', TARGETS)
    .option('--dataset <name>', 'export only this dataset (repeatable)', collect)
    .action(run(async (path, flags) => (await load()).runExport(path, flags, host)));

  conversion(
    'import',
    'Make a contract from a schema, and list what that loses',
    'fluid import schema.sql --from sql -o shop.odcs.yaml',
  )
    .requiredOption('--from <format>', 'sql, jsonschema, avro, dbt, odcs or fluid')
    .addOption(
      choiceOption('--as <format>', 'the format of the contract (default: odcs; from odcs, fluid)', ['fluid', 'odcs']),
    )
    .action(run(async (path, flags) => (await load()).runImport(path, flags, host)));

  const odcs = program
    .command('odcs')
    .description("Export, import and validate ODCS under the FLUID reference CLI's flags");
  conversion('export', 'Convert FLUID to ODCS', 'fluid odcs export contract.fluid.yaml -o contract.odcs.yaml', odcs)
    .option('--no-quality', 'leave out the quality rules')
    .option('--no-sla', 'leave out the service levels')
    .action(run(async (path, flags) => (await load()).runExport(path, { ...flags, to: 'odcs' }, host)));
  conversion(
    'import',
    'Convert ODCS to FLUID',
    'fluid odcs import contract.odcs.yaml -o contract.fluid.yaml',
    odcs,
  ).action(run(async (path, flags) => (await load()).runImport(path, { ...flags, from: 'odcs' }, host)));
  command('validate', 'Validate an ODCS contract', 'fluid odcs validate contract.odcs.yaml --roundtrip', odcs)
    .argument('<file>')
    .option('--report <file>', 'write the JSON report to a file')
    .option('--roundtrip', 'also convert it to FLUID and back, and fail if it differs')
    .action(run(async (path, flags) => (await import('./validate.js')).runOdcsValidate(path, flags, host)));
}
