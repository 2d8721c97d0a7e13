// The flags of the commands that read data.
import type { Command, Option } from 'commander';
import {
  CHANGED_SINCE,
  choiceOption,
  collect,
  type Declarer,
  STATE_ROOT,
  TIMEOUT,
  withReadingOptions,
} from './declare.js';

const ENGINES = ['duckdb', 'spark', 'postgres', 'trino'];
const engineOption = (): Option =>
  choiceOption('--engine <name>', 'where the SQL runs (default: where the data is)', ENGINES);
const ENGINE_URL = ['--engine-url <url>', "that engine's address, such as sc://host:15002"] as const;

export function declareDataCommands({ command: declare, run, host }: Declarer): void {
  const command = (name: string, description: string, example: string, contract = '<contract>'): Command =>
    declare(name, description, example)
      .argument(contract, 'a FLUID, ODCS or LakeLogic contract, in YAML or JSON')
      .option('--env <name>', 'apply an environment')
      .option('--server <name>', 'the ODCS server to read')
      .option('--strict', 'fail on rules of any severity, and on undeclared or absent columns')
      .option('--allow-not-run', 'pass even though a blocking rule did not run')
      .addOption(engineOption())
      .option(...ENGINE_URL)
      .option(...TIMEOUT)
      .option(...STATE_ROOT)
      .option('--memory-limit <size>', 'spill to disk past this, such as 1GB');

  const check = command(
    'check',
    'Check data against its contract',
    "fluid check orders.odcs.yaml 'landing/*.csv' --rejects bad.jsonl",
    '[contract]',
  )
    .argument(
      '[data...]',
      "files, folders, globs, s3:// or postgres:// addresses, or - for standard input (default: the contract's server or binding)",
    )
    .option('--dataset <name>', 'check only this dataset (repeatable)', collect)
    .option('--where <sql>', 'check only the rows that meet a SQL predicate')
    .option('--messages <count>', "check this many of a Kafka topic's last messages (default: 100000)")
    .option('--record', 'keep the result in the state, and add to the history of anomaly and drift rules')
    .option(CHANGED_SINCE[0], `in the folder that is given for a contract (default: this one), ${CHANGED_SINCE[1]}`)
    .option('--as-served', 'with --record, vouch that this is the data that the promoted product serves')
    .optionsGroup('Report:')
    .addOption(
      choiceOption('--format <format>', 'the format of the report', [
        'text',
        'json',
        'junit',
        'sarif',
        'github',
        'html',
      ]),
    )
    .option('-o, --output <file>', 'write the report to a file')
    .option('--rejects <file>', 'write every bad row with its reasons, as .jsonl, .json, .csv or .tsv');
  withReadingOptions(check).action(
    run(async (contract, data, flags) => (await import('./check.js')).runCheck(contract, data, flags, host)),
  );

  command(
    'test',
    "Check a contract's binding, with the FLUID reference CLI's flags and JSON keys",
    'fluid test contract.fluid.yaml --output junit --output-file tests.xml',
  )
    .addOption(choiceOption('--output <format>', 'the format of the report', ['text', 'json', 'junit']))
    .option('--output-file <file>', 'write the report to a file')
    .option('--no-data', 'read only the contract, and list its rules as not run')
    .option('--no-cache', 'accepted for compatibility; nothing is ever cached')
    .action(run(async (contract, flags) => (await import('./check.js')).runTest(contract, flags, host)));

  command(
    'verify',
    'The same check, with the flags and JSON keys of the reference\'s "verify"',
    'fluid verify contract.fluid.yaml --out verification.json',
  )
    .option('--expose <id>', 'check only this expose (repeatable)', collect)
    .option('--out <file>', 'write the JSON report to a file')
    .option('--show-diffs', 'accepted for compatibility; differences are always shown')
    .action(run(async (contract, flags) => (await import('./check.js')).runVerify(contract, flags, host)));

  declare(
    'query',
    "Compute a contract's metrics",
    'fluid query rides.fluid.yaml --metric takings --by ride_month:quarter',
  )
    .argument('<contracts...>', 'the contract with the metrics, and any others with dimensions to join')
    .requiredOption('--metric <names>', 'metrics or measures, with commas between (repeatable)', collect)
    .option('--by <names>', 'dimensions, of which a time may have a grain, as in day:month (repeatable)', collect)
    .option('--filter <test>', 'such as plan=member or day>=2026-06 (repeatable)', collect)
    .option('--order-by <names>', 'columns of the answer, each with :desc after it to descend', collect)
    .option('--limit <count>', 'the most rows to give (default: 10000)')
    .option('--expose <id>', 'the dataset in which names are sought first')
    .option('--data <path>', "read this in place of the contract's server or binding (repeatable)", collect)
    .option('--env <name>', 'apply an environment')
    .option('--server <name>', 'the ODCS server to read')
    .addOption(engineOption())
    .option(...ENGINE_URL)
    .option(...TIMEOUT)
    .option('--memory-limit <size>', 'spill to disk past this, such as 1GB')
    .action(run(async (contracts, flags) => (await import('./query.js')).runQuery(contracts, flags, host)));

  declare(
    'doctor',
    "Say what is usable here, and whether a contract's data can be reached",
    'fluid doctor orders.odcs.yaml',
  )
    .argument('[contract]', 'a contract whose secrets, servers and tables are to be tried')
    .option('--env <name>', 'apply an environment')
    .option('--server <name>', 'try only this server (default: all)')
    .option('--timeout <span>', 'give up on a server or a download after this long, such as 10s')
    .option('--install', "fetch DuckDB's extensions; with a contract, those that it needs")
    .option('--repository <url|folder>', "where to fetch them (default: FLUID_EXTENSION_REPOSITORY, else DuckDB's own)")
    .action(run(async (contract, flags) => (await import('./doctor.js')).runDoctor(contract, flags, host)));
}
