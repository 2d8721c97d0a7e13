import { Command, CommanderError, Option } from 'commander';
import { FluidError } from '../core/diagnostics/errors.js';
import { reportFailure } from './failure.js';
import type { Host } from './host.js';

const collect = (value: string, earlier: readonly string[] = []): string[] => [...earlier, value];

/** Runs one command line and gives its exit code. A command's own code loads only when it is called. */
export async function runCli(args: readonly string[], host: Host): Promise<number> {
  let exitCode = 0;
  const program = new Command('fluid')
    .description('Holds data to its contract, written in FLUID or ODCS. Green means it ran.')
    .version(host.version)
    .exitOverride()
    .configureOutput({
      writeOut: (text) => host.stdout.stream.write(text),
      writeErr: (text) => host.stderr.stream.write(text),
      outputError: () => {},
    })
    .addHelpText(
      'after',
      '\nExample:\n  fluid check orders.odcs.yaml orders.csv\n\nExit codes: 0 yes, 1 no, 2 wrong request, 3 environment failed, 4 our bug.',
    );

  const command = (name: string, description: string, example: string): Command =>
    program
      .command(name)
      .description(description)
      .argument('<contract>', 'a FLUID or ODCS contract, in YAML or JSON')
      .option('--json', 'print one JSON document and nothing else')
      .option('--env <name>', 'apply an environment')
      .option('--server <name>', 'the ODCS server to read')
      .option('--strict', 'fail on rules of any severity, and on undeclared or absent columns')
      .option('--allow-not-run', 'pass even though a blocking rule did not run')
      .option('--memory-limit <size>', 'spill to disk past this, such as 1GB')
      .option('--debug', 'show the stack of an error')
      .addHelpText('after', `\nExample:\n  ${example}`);

  command(
    'check',
    'Check data against its contract',
    "fluid check orders.odcs.yaml 'landing/*.csv' --rejects bad.jsonl",
  )
    .argument(
      '[data...]',
      "files, folders or globs, or - for standard input (default: the contract's server or binding)",
    )
    .option('--dataset <name>', 'check only this dataset (repeatable)', collect)
    .option('--where <sql>', 'check only the rows that meet a SQL predicate')
    .optionsGroup('Report:')
    .addOption(
      new Option('--format <format>', 'the format of the report').choices([
        'text',
        'json',
        'junit',
        'sarif',
        'github',
        'html',
      ]),
    )
    .option('-o, --output <file>', 'write the report to a file')
    .option('--rejects <file>', 'write every bad row with its reasons, as .jsonl, .json, .csv or .tsv')
    .optionsGroup('Reading files:')
    .option('--input-format <format>', 'csv, tsv, json, jsonl, parquet or xlsx (default: as the file shows)')
    .option('--encoding <name>', 'the encoding of text files (default: utf-8)')
    .option('--delimiter <character>', 'the CSV delimiter (default: the one that gives the declared columns)')
    .option('--decimal-separator <mark>', '. or , (default: .)')
    .option('--thousands-separator <mark>', 'the mark that groups digits (default: none)')
    .option('--null-value <text>', 'a text that stands for null, such as NA (repeatable)', collect)
    .option('--trim', 'remove spaces around values')
    .option('--sheet <name>', 'the sheet of a workbook')
    .action(async (contract, data, flags) => {
      exitCode = await (await import('./check.js')).runCheck(contract, data, flags, host);
    });

  command(
    'test',
    "Check a contract's binding, with the FLUID reference CLI's flags and JSON keys",
    'fluid test contract.fluid.yaml --output junit --output-file tests.xml',
  )
    .addOption(new Option('--output <format>', 'the format of the report').choices(['text', 'json', 'junit']))
    .option('--output-file <file>', 'write the report to a file')
    .option('--no-data', 'read only the contract, and list its rules as not run')
    .option('--no-cache', 'accepted for compatibility; nothing is ever cached')
    .action(async (contract, flags) => {
      exitCode = await (await import('./check.js')).runTest(contract, flags, host);
    });

  command(
    'verify',
    'The same check, with the flags and JSON keys of the reference\'s "verify"',
    'fluid verify contract.fluid.yaml --out verification.json',
  )
    .option('--expose <id>', 'check only this expose (repeatable)', collect)
    .option('--out <file>', 'write the JSON report to a file')
    .option('--show-diffs', 'accepted for compatibility; differences are always shown')
    .action(async (contract, flags) => {
      exitCode = await (await import('./check.js')).runVerify(contract, flags, host);
    });

  try {
    await program.parseAsync(args, { from: 'user' });
    return exitCode;
  } catch (error) {
    if (!(error instanceof CommanderError)) return reportFailure(error, args, host);
    if (error.exitCode === 0) return 0;
    const problem =
      error.code === 'commander.help' ? 'Name a command.' : error.message.replace(/^error: /, '').replaceAll('\n', ' ');
    return reportFailure(new FluidError('usage', `${problem} (See "fluid --help".)`), args, host);
  }
}
