// The command that runs a build's script.
import { delimiter } from 'node:path';
import type { Program, RunContext } from '../../../../api/index.js';
import { firstFile, modelOf, noModel, programAt } from '../code/repository.js';
import { refuse } from '../code/settings.js';

export interface Script {
  readonly origin: string | undefined;
  command(): Promise<Program>;
}

type Interpreter = Omit<Program, 'label' | 'folder'>;

const MODULE = /^[\p{L}_][\p{L}\d_]*(\.[\p{L}_][\p{L}\d_]*)*$/u;
const SHEBANG = /^#![ \t]*(\S+)[ \t]*(.*?)\s*$/;

const R: Interpreter = { command: 'Rscript', args: [], remedy: 'Install R, as with: apt install r-base-core' };

/** A script in a subfolder, or in the contract, can import the repository's modules too. */
async function python(context: RunContext, folder: string): Promise<Interpreter> {
  const { variable } = context;
  return {
    command: await programAt(context, variable('FLUID_PYTHON') ?? 'python3'),
    args: [],
    remedy: 'Install Python 3, or name one in FLUID_PYTHON.',
    env: { PYTHONPATH: [folder, variable('PYTHONPATH') ?? []].flat().join(delimiter) },
  };
}

/** The first line is read here, since a temporary folder may not allow a file to be run. */
function shell(text: string): Interpreter {
  const [, command, argument] = SHEBANG.exec(text.split('\n', 1)[0] ?? '') ?? [];
  return command ? { command, args: argument ? [argument] : [] } : { command: 'sh', args: ['-e'] };
}

async function interpreterOf(context: RunContext, folder: string, text: string): Promise<[Interpreter, string]> {
  const language = context.code?.language;
  if (language === 'python') return [await python(context, folder), 'fluid_build.py'];
  if (language === 'r') return [R, 'fluid_build.R'];
  if (language === undefined) return [shell(text), 'fluid_build'];
  return refuse(`The engine ${context.engine} cannot run the language ${language}. SQL needs the engine sql.`);
}

export async function embeddedScript(context: RunContext, folder: string, text: string): Promise<Script> {
  const [interpreter, name] = await interpreterOf(context, folder, text);
  return {
    origin: undefined,
    command: async () => ({
      ...interpreter,
      args: [...interpreter.args, await context.privateFile(name, text)],
      label: context.build,
    }),
  };
}

/** The model is a file, with or without its `.py`, or a module of the repository. */
export async function pythonScript(context: RunContext, folder: string): Promise<Script> {
  const model = modelOf(context);
  const file = await firstFile(folder, [`${model}.py`, model]);
  const asPath = model.replaceAll('.', '/');
  const origin =
    file ??
    (await firstFile(folder, MODULE.test(model) ? [`${asPath}.py`, `${asPath}/__main__.py`] : [])) ??
    noModel(context, model.endsWith('.py') ? model : `${model}.py, and no such module,`);
  const args = file ? [file] : ['-m', model];
  return { origin, command: async () => ({ ...(await python(context, folder)), args, label: model }) };
}

/** The model is a program in the repository, or else on `PATH`. */
export async function customScript(context: RunContext, folder: string): Promise<Script> {
  const model = modelOf(context);
  const origin = (await firstFile(folder, [model])) ?? model;
  const remedy =
    'The model of a custom build is one executable, in its repository or on PATH. Its arguments go in vars.args.';
  return { origin, command: async () => ({ command: origin, args: [], label: model, remedy }) };
}
