// The user's Python, and what to install in it.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { RunContext } from '../../../../api/index.js';
import { textOption } from '../options.js';
import type { DltSource } from './source.js';

const IN_ENVIRONMENT = [join('bin', 'python'), join('Scripts', 'python.exe')];
const EXTRAS = { tables: 'dlt[sql_database]', files: 'dlt', rest: 'dlt', module: 'dlt' };
/** The packages that are not called as their modules are. */
const PACKAGES = new Map(
  Object.entries({
    ...{ sqlalchemy: 'dlt[sql_database]', psycopg2: 'psycopg2-binary', psycopg: 'psycopg[binary]', pymysql: 'pymysql' },
    ...{
      s3fs: 'dlt[s3]',
      botocore: 'dlt[s3]',
      gcsfs: 'dlt[gs]',
      google: 'dlt[gs]',
      adlfs: 'dlt[az]',
      azure: 'dlt[az]',
    },
    ...{ paramiko: 'dlt[sftp]', pyarrow: 'pyarrow', pyodbc: 'pyodbc', oracledb: 'oracledb' },
  }),
);

function inEnvironment(folder: string | undefined): string | undefined {
  return folder === undefined ? undefined : IN_ENVIRONMENT.map((path) => join(folder, path)).find(existsSync);
}

export async function pythonOf(context: RunContext): Promise<string> {
  const { variable, resolvePath } = context;
  const named = textOption(context, 'python') ?? variable('FLUID_PYTHON');
  if (named === undefined) return inEnvironment(variable('VIRTUAL_ENV')) ?? 'python3';
  const path = await resolvePath(named);
  return inEnvironment(path) ?? (/[/\\]/.test(named) ? path : named);
}

/** `module` is the one that could not be imported, where that is known. */
export function remedyFor(python: string, source: DltSource, module = 'dlt'): string {
  const [top = ''] = module.split('.');
  const wanted = top === 'dlt' ? EXTRAS[source.name] : PACKAGES.get(top);
  const pip = `${/\s/.test(python) ? `"${python}"` : python} -m pip install`;
  const how = wanted ? `Install it with: ${pip} --upgrade "${wanted}".` : 'Install the package that has it.';
  return `${how} To use another Python, activate its virtualenv, or name it in dlt.python or FLUID_PYTHON.`;
}
