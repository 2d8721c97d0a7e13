// The flags of `serve` and `demo`.
import type { Command } from 'commander';
import { choiceOption, type Declarer } from './declare.js';
import { list, seconds, withListening, withPolicy, withSources } from './server-flags.js';

const withServing = (each: Command, checkEvery: string, logLevel: string): Command =>
  withListening(withPolicy(each))
    .option('--operators <principals>', 'with JWTs, who may see failing rows and hidden columns', list)
    .option('--grace-seconds <seconds>', 'how long requests may go on after SIGTERM', seconds, 10)
    .addOption(
      choiceOption('--log-level <level>', 'of the JSON lines on stderr', [
        'debug',
        'info',
        'warn',
        'error',
        'silent',
      ]).default(logLevel),
    )
    .optionsGroup('Scheduled checks:')
    .option('--check-every <span>', 'where a contract names no time; "never" turns all checks off', checkEvery)
    .option('--check-timeout <span>', 'cancel a check after this long', '30m');

export function declareServeCommands({ command, run, host }: Declarer): void {
  const serve = command(
    'serve',
    'Serve the promoted products: the console, the HTTP API, the gateway and scheduled checks',
    'fluid serve --port 8765 --check-every 15m',
  ).option('--env <name>', 'the environment that they were promoted in');
  withServing(withSources(serve), '1h', 'info').action(
    run(async (flags) => (await import('./serve.js')).runServe(flags, host)),
  );

  const demo = command('demo', 'Build a small shop of three products, serve it, and say how to break one', 'fluid demo')
    .argument('[folder]', 'a new or empty folder, or one that holds the demo', 'fluid-demo')
    .option('--no-serve', 'only build it');
  withServing(demo, '1h', 'warn').action(
    run(async (folder, flags) => (await import('./demo.js')).runDemo(folder, flags, host)),
  );
}
