import type { RunContext } from './runner.js';
import type { Tools } from './tools.js';

export interface TopicRequest {
  readonly topic: string;
  /** The name of the server or binding, and what it says of a connection. */
  readonly server: string;
  setting(key: string): string | undefined;
  /** How many of the last offsets to read. */
  readonly messages: number;
}

/** Copies messages to a private file of JSON lines. `account` says in words which they are. */
export type ReadTopic = (
  request: TopicRequest,
  tools: Tools & Pick<RunContext, 'resolvePath'>,
) => Promise<{ readonly path: string; readonly account: string }>;
