// The flags of the commands that tell of past runs.
import type { Command } from 'commander';
import { choiceOption, type Declarer, STATE_ROOT } from './declare.js';

const PRODUCT = "a product's id, or the path of its contract";

/** Gives the `runs` command, under which others are declared. */
export function declareRunCommands({ command, run, host }: Declarer, program: Command): Command {
  const load = () => import('./runs.js');
  const runs = program.command('runs').description("Show a product's past runs, failed ones included");
  const ofProduct = (name: string, description: string, example: string): Command =>
    command(name, description, example, runs)
      .argument('<product>', PRODUCT)
      .option('--env <name>', 'the environment that it was applied in')
      .option(...STATE_ROOT);
  const ofProducts = (name: string, description: string, example: string, parent?: Command): Command =>
    command(name, description, example, parent)
      .argument('[product]', `${PRODUCT} (default: all)`)
      .option('--env <name>', 'only this environment (default: all)')
      .option(...STATE_ROOT);

  ofProduct('status', 'List the last runs, and say how fresh the data is', 'fluid runs status bronze.orders --last 10')
    .option('--build <id>', 'only the runs of this build')
    .option('--last <count>', 'how many runs to list (default: 5)')
    .action(run(async (product, flags) => (await load()).runStatus(product, flags, host)));

  ofProduct('logs', 'Print what runs have logged', "fluid runs logs bronze.orders --component dlq --grep 'reject'")
    .addOption(
      choiceOption('--component <name>', 'only this part (default: all)', [
        'build',
        'infra',
        'server',
        'worker',
        'dlq',
      ]),
    )
    .option('--run-id <id>', 'only this run')
    .option('--grep <pattern>', 'only messages in which a regular expression is found')
    .option('--limit <count>', 'how many of the newest entries to print (default: 1000)')
    .action(run(async (product, flags) => (await load()).runLogs(product, flags, host)));

  ofProduct('diff', 'Compare two runs', 'fluid runs diff bronze.orders --build ingest')
    .option('--build <id>', 'the build whose runs are compared')
    .option('--run-a <id>', 'the earlier run (default: the one before the other)')
    .option('--run-b <id>', 'the later run (default: the newest)')
    .action(run(async (product, flags) => (await load()).runRunsDiff(product, flags, host)));

  ofProducts('stats', "Show a month's usage against budgets, and who is charged", 'fluid stats --month 2026-06')
    .option('--month <yyyy-mm>', 'the month, in UTC (default: this one)')
    .action(run(async (product, flags) => (await load()).runStats(product, flags, host)));

  ofProducts(
    'audit',
    "List the gateway's decisions, newest first",
    'fluid audit gold.orders --decision deny --since 24h',
  )
    .option('--expose <id>', 'only this expose')
    .addOption(choiceOption('--decision <kind>', 'only these decisions', ['allow', 'deny', 'tool_error']))
    .option('--model <id>', 'only calls of this model')
    .option('--principal <name>', 'only calls of this principal')
    .option('--since <time>', 'only from a time, such as 2026-06-28T09:00Z, or within a span, such as 24h')
    .option('--last <count>', 'how many records to list (default: 50)')
    .action(run(async (product, flags) => (await load()).runAudit(product, flags, host)));

  const retention = program.command('retention').description('Remove what has outlived its retention');
  ofProducts('sweep', 'Remove old runs, logs, lineage and rejected rows', 'fluid retention sweep --dry-run', retention)
    .option('--dry-run', 'say what would be removed, and remove nothing')
    .option('--audit-older-than <span>', 'also remove audit records older than this, such as 90d (default: keep all)')
    .action(run(async (product, flags) => (await load()).runSweep(product, flags, host)));
  return runs;
}
