// A database's address, as the keys of a `connection`.
import { unescape as unescaped } from 'node:querystring';
import { FluidError } from '../../../api/index.js';
import type { Settings } from './options.js';

const DATABASE_ADDRESS = /^(postgres|postgresql|mysql|mariadb|mssql):\/\//;

/** Undefined for an address of anything else. */
export function partsOfAddress(uri: string): Settings | undefined {
  if (!DATABASE_ADDRESS.test(uri)) return undefined;
  if (!URL.canParse(uri)) throw new FluidError('invalid-contract', 'connection.uri is not a valid address.');
  const { hostname, port, username, password, pathname, searchParams } = new URL(uri);
  const parts = { host: hostname.replace(/^\[|\]$/g, ''), port, user: username, password, database: pathname.slice(1) };
  const stated = Object.entries(parts).filter(([, value]) => value !== '');
  return Object.fromEntries([...stated.map(([key, value]) => [key, unescaped(value)]), ...searchParams]);
}
