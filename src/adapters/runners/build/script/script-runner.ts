// The engines `python` and `custom`: a script or a command, on this machine.
import { mkdir } from 'node:fs/promises';
import type { RunContext, Runner } from '../../../../api/index.js';
import { codeRunner, type Launch } from '../code/code-runner.js';
import { folderOf } from '../code/repository.js';
import { parametersOf } from '../code/settings.js';
import { variablesOf } from '../code/variables.js';
import { customScript, embeddedScript, pythonScript } from './commands.js';

export function scriptRunner(name: 'python' | 'custom'): Runner {
  async function find(context: RunContext): Promise<Launch> {
    const folder = await folderOf(context);
    const text = context.code?.text;
    const inRepository = name === 'python' ? pythonScript : customScript;
    const script = await (text === undefined ? inRepository(context, folder) : embeddedScript(context, folder, text));
    const args = parametersOf(context).texts('args');
    return {
      origin: script.origin,
      async start(handover) {
        if (!context.writesInPlace) for (const [, place] of handover.outputs) await mkdir(place);
        const program = await script.command();
        const env = { ...program.env, ...variablesOf(context, handover) };
        return context.runToEnd({ ...program, args: [...program.args, ...args], folder, env }, { logsOutput: true });
      },
    };
  }
  return codeRunner(name, ['args'], find);
}
