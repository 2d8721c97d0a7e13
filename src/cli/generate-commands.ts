// The flags of the commands that write files for another tool.
import type { Command } from 'commander';
import type { Declarer } from './declare.js';

/** Gives the `generate` command, under which each generator is declared. */
export function declareGenerateCommand(program: Command): Command {
  return program.command('generate').description('Write the files that another tool needs to run a contract');
}

export function declareGenerateDbt({ command, run, host }: Declarer, generate: Command): void {
  command(
    'dbt',
    "Write a dbt project from a contract's SQL builds, and list what that loses",
    'fluid generate dbt contract.fluid.yaml -o transform --all-builds',
    generate,
  )
    .alias('transformation')
    .argument('<contract>')
    .option('-o, --output <folder>', "the project's folder (default: dbt_project, beside the contract)")
    .option('--all-builds', 'every SQL build (default: the first)')
    .option('--overwrite', 'replace the files of a project that is there')
    .option('--env <name>', 'apply an environment')
    .action(run(async (path, flags) => (await import('./generate-dbt.js')).runGenerateDbt(path, flags, host)));
}
