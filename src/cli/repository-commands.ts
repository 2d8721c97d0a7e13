// The flags of the commands that work on a repository of contracts.
import type { Command } from 'commander';
import { CHANGED_SINCE, CONFIG, choiceOption, type Declarer, STATE_ROOT } from './declare.js';
import { withGuards } from './landing-commands.js';

const ROOT = ['--root <folder>', 'where to seek contracts (default: this folder)'] as const;
const VERSION = ['--contract-version <version>', 'one version of the table, such as v2'] as const;
const TABLE = "a table's name, its layer and entity, or a contract's id";

const narrowing = (command: Command): Command =>
  command
    .option(...ROOT)
    .option('--domain <name>', 'only tables of this domain')
    .option('--layer <name>', 'only tables of this layer');

export function declareRepositoryCommands({ command, run, host }: Declarer, program: Command): void {
  const load = () => import('./registry.js');

  narrowing(command('resolve', "Print the path of a table's contract", 'fluid resolve silver_erp_orders'))
    .argument('<table>', TABLE)
    .option(...VERSION)
    .action(run(async (table, flags) => (await import('./resolve.js')).runResolve(table, flags, host)));

  const running = narrowing(
    command(
      'run',
      'Run a contract, a table, or a selection in dependency order',
      'fluid run --domain finance --layer silver',
    ),
  )
    .argument('[contract]', 'one contract')
    .option('--table <name>', TABLE)
    .option(...VERSION)
    .option('--all', 'every live contract')
    .option(...CHANGED_SINCE)
    .option('-j, --jobs <count>', 'how many contracts of a selection run at once (default: 4)')
    .option('--source <data>', 'for one contract: read this in place of its source')
    .option('--output-good <file>', 'for one contract: write the rows that keep the rules here')
    .option('--output-bad <file>', 'for one contract: write the rejected rows here')
    .option('--env <name>', 'apply an environment')
    .option(...STATE_ROOT)
    .option('--full-refresh', 'load an incremental build from its start, in place of what it has landed')
    .option('--as-served', 'vouch that this loads the data that the promoted product serves')
    .option('--accept-anomalies', 'land rows even though they are an anomaly of the severity error');
  withGuards(running).action(run(async (path, flags) => (await import('./run.js')).runRun(path, flags, host)));

  narrowing(
    command('impact', 'List who would break without a table or a column', 'fluid impact silver_erp_orders.total'),
  )
    .argument('<table[.column]>', TABLE)
    .option(...VERSION)
    .action(run(async (target, flags) => (await load()).runImpact(target, flags, host)));

  const registry = program.command('registry').description('List, check and change which contracts are live');
  narrowing(
    command(
      'list',
      'List the contracts, with their versions and upstreams',
      'fluid registry list --domain finance',
      registry,
    ),
  ).action(run(async (flags) => (await load()).runList(undefined, flags, host)));

  command(
    'check',
    'Find faults in the registries, the layout and the references',
    'fluid registry check --root contracts',
    registry,
  )
    .option(...ROOT)
    .option('--strict', 'fail on warnings too')
    .option(...CONFIG)
    .addOption(choiceOption('--format <format>', 'the format of the report', ['text', 'json', 'sarif', 'github']))
    .option('-o, --output <file>', 'write the report to a file')
    .action(run(async (flags) => (await load()).runRegistryCheck(flags, host)));

  narrowing(
    command(
      'activate',
      'Make a version the live one, if no consumer would break',
      'fluid registry activate silver_erp_orders v3',
      registry,
    ),
  )
    .argument('<table>', TABLE)
    .argument('[version]', 'such as v3')
    .option(VERSION[0], 'the same')
    .option('--from <version>', 'of two live versions, the one to replace')
    .option('--dry-run', 'say whether it could be done, and change nothing')
    .action(run(async (table, version, flags) => (await load()).runActivate(table, version, flags, host)));
}
