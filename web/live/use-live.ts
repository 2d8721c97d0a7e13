import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { ask, type Failure, isOutage } from './ask.js';
import { beat } from './beat.js';
import { report } from './connection.js';
import { session } from './session.js';

/** Both are there where an outage has left an old answer. Neither is while the first is awaited. */
export interface Live<T> {
  readonly value?: T | undefined;
  readonly failure?: Failure | undefined;
}

interface Options {
  readonly body?: string;
  /** The answer holds statuses, so the whole page is out of date while it cannot be had. */
  readonly hasStatus?: boolean;
  /** For an answer that costs the server much or never changes: the milliseconds until it is asked for again. */
  readonly lastsFor?: number;
  /** When this changes, it is asked for at once. */
  readonly edition?: string | undefined;
}

export const isSettled = ({ value, failure }: Live<unknown>): boolean => value !== undefined || failure !== undefined;

/** The answer of a route, asked anew at each beat. When the route changes, the last answer stays until the next comes. */
export function useLive<T>(route: string | null, { body, hasStatus, lastsFor, edition }: Options = {}): Live<T> {
  const [live, setLive] = useState<Live<T>>({});
  const answeredAt = useRef<number | undefined>(undefined);

  useLayoutEffect(() => {
    if (route === null) return;
    let [isOver, isAsking] = [false, false];
    let shown: string | undefined;

    const poll = async (): Promise<void> => {
      const isLasting =
        lastsFor !== undefined && shown !== undefined && Date.now() - (answeredAt.current ?? 0) < lastsFor;
      if (isAsking || isLasting) return;
      isAsking = true;
      const { token } = session.get();
      const answer = await ask<T>(route, token, body);
      isAsking = false;
      if (isOver || token !== session.get().token) return;

      const outage = 'failure' in answer && isOutage(answer.failure) ? answer.failure : undefined;
      if (!outage) answeredAt.current = Date.now();
      if (hasStatus) report(answeredAt, { answeredAt: answeredAt.current, outage });
      if ('failure' in answer) {
        const { failure } = answer;
        shown = undefined;
        if (failure.status === 401) session.set({ token, refusal: failure.detail });
        else setLive(({ value }) => ({ value: outage && value, failure }));
      } else if (answer.text !== shown) {
        shown = answer.text;
        setLive({ value: answer.value });
      }
    };

    void poll();
    const unwatch = beat.watch(poll);
    return () => {
      isOver = true;
      unwatch();
    };
  }, [route, body, hasStatus, lastsFor, edition]);

  useLayoutEffect(() => () => report(answeredAt), []);
  return route === null ? {} : live;
}
