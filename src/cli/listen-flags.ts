// What the flags of both servers say of their callers and their socket.
import type { FixedIdentity, ListenOptions } from '../app/serve/serving.js';

export interface ListenFlags extends Omit<ListenOptions, 'allowHosts' | 'allowOrigins'> {
  readonly model?: string;
  readonly useCase?: string;
  readonly principal?: readonly string[];
  readonly acceptDegraded?: boolean;
  readonly approve?: readonly string[];
  readonly allowHosts?: readonly string[];
  readonly allowOrigins?: readonly string[];
}

export function identityOf({ model, useCase, principal = [], acceptDegraded, approve }: ListenFlags): FixedIdentity {
  return { model, useCase, principals: principal, acceptsDegraded: acceptDegraded, approvals: approve };
}

export function listenOptionsOf(flags: ListenFlags): ListenOptions {
  const { host, port, maxSessions, sessionIdleSeconds, allowHosts = [], allowOrigins = [] } = flags;
  return { host, port, maxSessions, sessionIdleSeconds, allowHosts, allowOrigins };
}
