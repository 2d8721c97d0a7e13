// The flags of the commands that write files for another tool.
import type { Command } from 'commander';

/** Gives the `generate` command, under which each generator is declared. */
export function declareGenerateCommand(program: Command): Command {
  return program.command('generate').description('Write the files that another tool needs to run a contract');
}
