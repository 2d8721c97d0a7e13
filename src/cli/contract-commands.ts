// The flags of the commands that work on contracts alone.
import { Argument, type Command } from 'commander';
import { choiceOption, type Declarer } from './declare.js';

const CONFIG = ['--config <file>', 'use this in place of the nearest fluid.config.yaml'] as const;

export function declareContractCommands({ command, run, host }: Declarer, _program: Command): void {
  command('validate', 'Find all that is wrong with contracts', 'fluid validate contracts/ --format github')
    .argument('[paths...]', 'contracts, or folders to search for them (default: this folder)')
    .option('--strict', 'fail on warnings too')
    .option('--env <name>', 'apply an environment')
    .option('--schema-version <version>', 'hold the contracts to this version of their format')
    .option('--plugins', 'load and run the plugins that fluid.config.yaml names')
    .option(...CONFIG)
    .option('--offline', 'accepted for compatibility; nothing is ever fetched')
    .addOption(choiceOption('--format <format>', 'the format of the report', ['text', 'json', 'sarif', 'github']))
    .option('-o, --output <file>', 'write the report to a file')
    .option('-q, --quiet', 'show only what fails')
    .option('-v, --verbose', 'list every file')
    .action(run(async (paths, flags) => (await import('./validate.js')).runValidate(paths, flags, host)));

  command('schema', "Print a format's JSON Schema, for editors", 'fluid schema odcs -o odcs.schema.json')
    .addArgument(new Argument('<format>').choices(['fluid', 'odcs']))
    .option('--schema-version <version>', 'one version of the format (default: all)')
    .option('-o, --output <file>', 'write the schema to a file')
    .action(run(async (format, flags) => (await import('./validate.js')).runSchema(format, flags, host)));
}
