// The user's own dlt source.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { FluidError, type RunContext } from '../../../../api/index.js';
import { revealedOption, textOption } from '../options.js';
import { type DltSource, statedKeys } from './source.js';

const IMPORTABLE = /^(?!.*\.py$)[\p{L}_][\p{L}\d_]*(\.[\p{L}_][\p{L}\d_]*)*$/u;

/** A path or a module's name, and perhaps `:function`. */
export function moduleNamed(context: RunContext): string | undefined {
  return textOption(context, 'source_module') ?? context.source.setting('module');
}

/** Undefined for a name that Python is to import. */
async function pathOf(context: RunContext, name: string): Promise<string | undefined> {
  const path = (await context.resolvePath(name)).replace(/[/\\]+$/, '');
  if (existsSync(path.endsWith('.py') ? path : join(path, '__init__.py'))) return path;
  if (existsSync(`${path}.py`)) return `${path}.py`;
  if (IMPORTABLE.test(name)) return undefined;
  throw new FluidError(
    'file-not-found',
    `The source module ${name} is no .py file, and no folder with an __init__.py.`,
  );
}

export const userModule: DltSource = {
  name: 'module',
  options: ['source_module', 'source_args'],
  describe: async (context, { name }) => ({
    from: `the resource ${name} of ${moduleNamed(context)}`,
    dataset: { namespace: `dlt://${context.source.kind}`, name },
  }),
  async prepare(context, connection) {
    const [, name = '', entry] = /^(.*?)(?::(\w+))?$/s.exec(moduleNamed(context) ?? '') ?? [];
    const { module: _, ...settings } = connection.settings;
    return {
      settings: {
        module: name,
        path: await pathOf(context, name),
        function: entry,
        arguments: await revealedOption(context, 'source_args'),
        connection: settings,
        stated: statedKeys(context, { ...connection, settings }),
        secret: connection.secret,
      },
      forStream: ({ isNamed }) => ({ takesAny: !isNamed && context.streams.length === 1 }),
    };
  },
};
