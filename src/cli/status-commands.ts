// The flags of the commands that promote contracts and tell of what is served.
import { type Command, InvalidArgumentError } from 'commander';
import { type Declarer, STATE_ROOT } from './declare.js';

const PROMOTER = ['--promoter <name>', "who does it (default: FLUID_PROMOTER, else the CI's or Git's user)"] as const;

function revisionNumber(value: string): number {
  if (/^[1-9]\d*$/.test(value)) return Number(value);
  throw new InvalidArgumentError('It must be a number that "fluid revisions" lists.');
}

export function declareStatusCommands({ command, run, host }: Declarer): void {
  const load = () => import('./status.js');
  const ofProduct = (name: string, description: string, example: string): Command =>
    command(name, description, example)
      .argument('<product>', "a product's id, ID@MAJOR, or the path of its contract")
      .option('--env <name>', 'the environment that it was promoted in')
      .option(...STATE_ROOT);

  command('promote', 'Serve the committed revisions of contracts', 'fluid promote contracts/')
    .argument('<paths...>', 'FLUID, ODCS or LakeLogic contracts, or folders of them')
    .option('--env <name>', 'the environment to promote them in')
    .option(...PROMOTER)
    .option('--strict', 'refuse a contract with warnings too')
    .option('--plugins', 'load the plugins that fluid.config.yaml names')
    .option('--dry-run', 'say what would happen, and store nothing')
    .option(...STATE_ROOT)
    .action(run(async (paths, flags) => (await load()).runPromote(paths, flags, host)));

  ofProduct(
    'view',
    "Show a promoted product's status; with --json, its whole runtime view",
    'fluid view gold.orders',
  ).action(run(async (product, flags) => (await load()).runView(product, flags, host)));

  ofProduct('revisions', "List a product's promotions, newest first", 'fluid revisions gold.orders').action(
    run(async (product, flags) => (await load()).runRevisions(product, flags, host)),
  );

  ofProduct('rollback', 'Serve an earlier revision again', 'fluid rollback gold.orders --to 3')
    .option('--to <revision>', 'its number (default: the one before the served one)', revisionNumber)
    .option(...PROMOTER)
    .action(run(async (product, flags) => (await load()).runRollback(product, flags, host)));
}
