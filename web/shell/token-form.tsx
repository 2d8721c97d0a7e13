import type { ComponentChildren } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { ServerInfo } from '../../src/core/model/http-api.js';
import { ask } from '../live/ask.js';
import { keepToken } from '../live/session.js';

interface Props {
  readonly needsOperator?: boolean;
  readonly children?: ComponentChildren;
}

async function faultOf(token: string, needsOperator: boolean): Promise<string | undefined> {
  if (!/^[ -~]+$/.test(token)) return 'A token has only printable ASCII characters.';
  const answer = await ask<ServerInfo>('/server', token);
  if ('failure' in answer) return answer.failure.detail;
  return needsOperator && !answer.value.is_operator ? 'That token is not an operator’s.' : undefined;
}

/** A token is tried before it is kept, so that a slip does not cost the one that works. */
export function TokenForm({ needsOperator = false, children }: Props) {
  const field = useRef<HTMLInputElement>(null);
  const [fault, setFault] = useState<string | undefined>(undefined);
  useLayoutEffect(() => field.current?.focus(), []);

  async function submit(event: Event): Promise<void> {
    event.preventDefault();
    const token = field.current?.value.trim().replace(/^bearer +/i, '') ?? '';
    const found = await faultOf(token, needsOperator);
    if (found === undefined) keepToken(token);
    else field.current?.select();
    setFault(found);
  }

  return (
    <form class="stack" onSubmit={submit}>
      <label class="field">
        Token
        <input ref={field} type="password" required autocomplete="off" aria-invalid={fault !== undefined} />
      </label>
      {fault && (
        <p class="fault" role="alert">
          {fault}
        </p>
      )}
      <div class="row">
        <button type="submit" class="primary">
          Sign in
        </button>
        {children}
      </div>
      <p class="quiet small">It is kept in this tab until you close it or sign out, and never in a link.</p>
    </form>
  );
}
