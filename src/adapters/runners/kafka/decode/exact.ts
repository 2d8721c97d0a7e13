// JSON in which no number is rounded.
import { randomUUID } from 'node:crypto';
import { parseWithNumbersAsText } from '../../../../api/index.js';

/** A number that a double would change is held as text behind this, which no message can know. */
const TAG = `${randomUUID()}:`;
const TAGGED = new RegExp(`"${TAG}([^"]*)"`, 'g');
const NUMBER = /^-?(0|[1-9]\d*)(\.\d+)?([eE][+-]?\d+)?$/;

/** What is wrong with one message. Its text quotes nothing of it, since that may be personal. */
export class Undecodable extends Error {}

/** A fault that no mended row could make up for, as in a delete, or that lies in the settings. It stops a run. */
export class Unusable extends Undecodable {}

/** For a message that the run must not go on without. */
export function indispensable<T>(read: () => T): T {
  try {
    return read();
  } catch (error) {
    throw error instanceof Undecodable ? new Unusable(error.message) : error;
  }
}

export function exactNumber(digits: string | bigint): number | string {
  const text = String(digits);
  return String(Number(text)) === text ? Number(text) : TAG + text;
}

export function parseExactly(json: string): unknown {
  try {
    return parseWithNumbersAsText(json, (token) =>
      String(Number(token)) !== token && NUMBER.test(token) ? TAG + token : undefined,
    );
  } catch {
    throw new Undecodable('it is not JSON');
  }
}

/** The digits of a number, whether or not a double holds it. */
export function digitsOf(value: unknown): string | undefined {
  if (typeof value === 'number') return String(value);
  return typeof value === 'string' && value.startsWith(TAG) ? value.slice(TAG.length) : undefined;
}

export function spellExactly(value: unknown): string {
  return JSON.stringify(value).replace(TAGGED, '$1');
}
