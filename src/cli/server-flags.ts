// The flags that `serve` and `mcp output-port` share.
import { type Command, InvalidArgumentError } from 'commander';
import { choiceOption, STATE_ROOT } from './declare.js';

/** Node's timers hold no more. */
const MOST_SECONDS = 2_000_000;

/** An empty list is kept, since to allow nothing is not to allow everything. */
export const list = (value: string, earlier: readonly string[] = []): string[] => [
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
export const seconds = parsing(
  `above 0 and at most ${MOST_SECONDS}`,
  (value) => Number(value) > 0 && Number(value) <= MOST_SECONDS && Number(value),
);

export const withSources = (each: Command): Command =>
  each
    .option('--checkout <folder>', "the repository on this machine, for promoted contracts' paths")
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

export const withPolicy = (each: Command): Command =>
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

export const withListening = (each: Command): Command =>
  each
    .optionsGroup('Identity (each wins over what a client claims):')
    .option('--model <name>', "every caller's model", name)
    .option('--use-case <name>', "every caller's use case", name)
    .option('--principal <name>', 'such as user:ana@example.com; repeat it for groups', list)
    .option('--accept-degraded', 'serve degraded products to every caller, at your risk')
    .option('--approve <actions>', "approve these of a grant's approvalRequiredActions for every caller", list)
    .optionsGroup('Transport:')
    .option('--host <address>', 'any but loopback needs authentication', name, '127.0.0.1')
    .option('--port <number>', '0 takes a free one', port, 8765)
    .option('--allow-hosts <names>', 'what clients may call this server, besides localhost and --host', list)
    .option('--allow-origins <origins>', 'the web pages that may call, such as https://app.example.com', list)
    .option('--max-sessions <count>', 'the most sessions that are kept', count, 1000)
    .option(
      '--session-idle-seconds <seconds>',
      'end a session that has had no connection for this long',
      seconds,
      1800,
    );
