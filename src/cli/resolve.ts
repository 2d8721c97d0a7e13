import { resolveTable } from '../app/registry/resolve.js';
import { printable } from '../report/summary.js';
import { printing } from './printing.js';

export const runResolve = printing(resolveTable, ({ path }) => `${printable(path)}\n`);
