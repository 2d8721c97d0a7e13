import { QueryError } from '../../../../core/diagnostics/errors.js';
import { shortened } from '../../../../core/model/wording.js';
import { gistOf } from '../errors.js';
import type { Failure } from './messages.js';

const MESSAGE_LENGTH = 2000;

/** DuckDB's words are kept only for a statement's own faults. Others hold sizes, addresses or a stack with paths. */
export function failureOf(error: unknown): Failure {
  if (error instanceof QueryError) return { kind: 'at-fault', message: shortened(error.message, MESSAGE_LENGTH) };
  const message = error instanceof Error ? gistOf(error.message) : '';
  if (/^(Out of Memory|(\w+ Error: )?std::bad_alloc|TransactionContext Error: .*(allocate|pin block))/.test(message))
    return { kind: 'memory' };
  if (/^(INTERNAL|FATAL)/.test(message) || !/^[\w ]+ Error: /.test(message)) return { kind: 'broken' };
  return { kind: 'at-fault', message: shortened(message.replace(/\s+/g, ' ').trim(), MESSAGE_LENGTH) };
}
