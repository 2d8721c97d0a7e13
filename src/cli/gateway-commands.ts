// The flags of `mcp output-port`.
import { type Command, InvalidArgumentError } from 'commander';
import { choiceOption, type Declarer, STATE_ROOT } from './declare.js';

/** Node's timers hold no more. */
const MOST_SECONDS = 2_000_000;

/** An empty list is kept, since to allow nothing is not to allow everything. */
const list = (value: string, earlier: readonly string[] = []): string[] => [
  ...earlier,
  ...value.split(',').flatMap((item) => item.trim() || []),
];

function parsing<T>(wanted: string, read: (value: string) => T | false): (value: string) => T {
  return (value) => {
    const parsed = read(value.trim());
    if (parsed === false) throw new InvalidArgumentError(`It must be ${wanted}.`);
    return parsed;
  };
}

const name = parsing('a name', (value) => value !== '' && value);
const count = parsing('a whole number above 0', (value) => /^[1-9]\d{0,14}$/.test(value) && Number(value));
const port = parsing('0 to 65535', (value) => /^\d+$/.test(value) && Number(value) < 2 ** 16 && Number(value));
const seconds = parsing(
  `above 0 and at most ${MOST_SECONDS}`,
  (value) => Number(value) > 0 && Number(value) <= MOST_SECONDS && Number(value),
);

export function declareGatewayCommands({ command: declare, run, host }: Declarer, program: Command): void {
  const load = () => import('./gateway.js');
  const outputPort = program
    .command('mcp')
    .description('Serve data to agents by the Model Context Protocol')
    .command('output-port')
    .description('The gateway, which holds agents to the contracts of the data that they read');
  const command = (verb: string, description: string, example: string): Command =>
    declare(verb, description, `fluid mcp output-port ${verb} ${example}`, outputPort)
      .argument('[contracts...]', 'FLUID or ODCS contracts, or folders of them')
      .option('--promoted', 'in place of those, every promoted product of the state')
      .option('--expose-id <id>', 'only this expose (default: each that has an mcp block)')
      .option('--env <name>', 'apply an environment')
      .option('--server <name>', 'the ODCS server to read')
      .addOption(
        choiceOption('--engine <name>', 'where the SQL runs (default: where the data is)', [
          'duckdb',
          'spark',
          'postgres',
          'trino',
        ]),
      )
      .option('--engine-url <url>', "that engine's address, such as sc://host:15002")
      .option(...STATE_ROOT)
      .option('--readable-paths <folders>', 'the folders in which local data must lie', list);

  const withPolicy = (each: Command): Command =>
    each
      .optionsGroup('Policy (lists take commas, and only narrow what a contract allows):')
      .option('--allow-sql', 'turn on the tool query_sql')
      .option(
        '--allow-tools <tools>',
        'only these of search, describe, sample, query, query_sql, contract_view and decide',
        list,
      )
      .option('--deny-tools <tools>', 'none of these tools', list)
      .option('--allow-models <models>', 'only these models', list)
      .option('--deny-models <models>', 'none of these models', list)
      .option('--allow-use-cases <uses>', 'only these use cases', list)
      .option('--deny-use-cases <uses>', 'none of these use cases', list)
      .optionsGroup('Limits:')
      .option('--max-sample-rows <count>', 'the most rows in a sample', count)
      .option('--max-rows <count>', 'the most rows in an answer of query or query_sql', count)
      .option('--max-sql-rows <count>', 'the most rows of data that query_sql works on', count)
      .option('--memory-limit <size>', 'for each engine, such as 1GB')
      .option('--query-timeout-seconds <seconds>', 'cancel a query after this long', seconds);

  withPolicy(command('serve', 'Answer MCP clients', 'contracts/ --model model-a --use-case analysis'))
    .optionsGroup('Identity (each wins over what a client claims):')
    .option('--model <name>', "every caller's model", name)
    .option('--use-case <name>', "every caller's use case", name)
    .option('--principal <name>', 'such as user:ana@example.com; repeat it for groups', list)
    .option('--accept-degraded', 'serve degraded products to every caller, at your risk')
    .option('--approve <actions>', "approve these of a grant's approvalRequiredActions for every caller", list)
    .optionsGroup('Transport:')
    .addOption(choiceOption('--transport <name>', 'how clients connect', ['stdio', 'http']).default('stdio'))
    .option('--host <address>', 'any but loopback needs authentication', name, '127.0.0.1')
    .option('--port <number>', '0 takes a free one', port, 8765)
    .option('--allow-hosts <names>', 'what clients may call this server, besides localhost and --host', list)
    .option('--allow-origins <origins>', 'the web pages that may call, such as https://app.example.com', list)
    .option('--max-sessions <count>', 'the most sessions that are kept', count, 1000)
    .option('--session-idle-seconds <seconds>', 'end a session that has had no connection for this long', seconds, 1800)
    .action(run(async (paths, flags) => (await load()).runServe(paths, flags, host)));

  command('list', 'List the exposes, and say why any is not served', 'contracts/').action(
    run(async (paths, flags) => (await load()).runList(paths, flags, host)),
  );

  withPolicy(command('doctor', 'Try the policy, data, metrics, keys and audit of each expose', 'contracts/')).action(
    run(async (paths, flags) => (await load()).runGatewayDoctor(paths, flags, host)),
  );
}
