// A route as data, from which both the server and its OpenAPI document are made.
import type { z } from 'zod';
import type { Look } from '../app/live/look.js';
import { FluidError } from '../core/diagnostics/errors.js';
import type { Answers, ServerInfo } from '../core/model/http-api.js';

/** JSON that is written already. `steady` stands for it in the ETag. */
export class Written {
  readonly text: string;
  readonly steady: { readonly text: string };

  constructor({ text, steady }: Pick<Written, 'text' | 'steady'>) {
    this.text = text;
    this.steady = steady;
  }
}

export interface Call {
  readonly look: Look;
  /** The values of the path's placeholders. */
  readonly named: Readonly<Record<string, string>>;
  /** With the query. */
  readonly url: string;
  readonly server: Omit<ServerInfo, 'is_operator'>;
}

interface Description<Name extends keyof Answers, Input> {
  readonly id: string;
  readonly method: 'get' | 'post';
  /** As OpenAPI writes it, such as `/products/{id}`. */
  readonly path: string;
  readonly summary: string;
  /** The query of a GET, or the JSON body of a POST. */
  readonly input: z.ZodType<Input>;
  readonly answer: Name;
  readonly isForOperators?: boolean;
  /** Whether it may hold values of the data, which no cache may keep. */
  readonly showsRows?: boolean;
}

export interface Route extends Description<keyof Answers, unknown> {
  handle(given: unknown, call: Call): unknown;
}

export function route<Name extends keyof Answers, Input>(
  description: Description<Name, Input>,
  handle: (input: Input, call: Call) => Answers[Name] | Written | Promise<Answers[Name]>,
): Route {
  return {
    ...description,
    handle(given, call) {
      if (Object.values(call.named).some((value) => value.includes('\0')))
        throw new FluidError('usage', 'The path must not hold a NUL.');
      const { data, error } = description.input.safeParse(given);
      if (error === undefined) return handle(data, call);
      const faults = error.issues
        .slice(0, 5)
        .map(({ path, message }) => [path.join('.'), message].filter(Boolean).join(': '));
      throw new FluidError('usage', `${faults.join('. ').slice(0, 1000)}.`);
    },
  };
}
