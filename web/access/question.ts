// The question of the access page, as the address holds it and as the API takes it.
import { addressOf } from '../shell/place.js';

export interface Question {
  readonly product: string;
  readonly asset: string;
  readonly action: string;
  readonly model: string;
  readonly use_case: string;
  readonly principal: readonly string[];
  readonly approve: readonly string[];
  readonly accept_degraded: boolean;
}

/** From a query string or from the form, whose fields have the same names. A list takes commas. */
export function questionIn(source: URLSearchParams | FormData): Question {
  const one = (key: string): string => String(source.get(key) ?? '').trim();
  const list = (key: string): string[] =>
    source
      .getAll(key)
      .flatMap((value) => String(value).split(','))
      .map((word) => word.trim())
      .filter(Boolean);
  return {
    product: one('product'),
    asset: one('asset'),
    action: one('action') || 'query',
    model: one('model'),
    use_case: one('use_case'),
    principal: list('principal'),
    approve: list('approve'),
    accept_degraded: one('accept_degraded') === 'true',
  };
}

export const addressOfQuestion = ({ accept_degraded, ...rest }: Question): string =>
  addressOf('/access', { ...rest, accept_degraded: accept_degraded ? 'true' : null });

/** Whether it supposes what only an operator may. */
export const supposes = ({ principal, approve, accept_degraded }: Question): boolean =>
  principal.length > 0 || approve.length > 0 || accept_degraded;

/** What is left empty is left out, and so is as the asker and the server's flags have it. */
export function bodyOf({ asset, action, model, use_case, principal, approve, accept_degraded }: Question): string {
  const all = { asset, action, model, use_case, principals: principal, approved_actions: approve, accept_degraded };
  const given = Object.entries(all).filter(([, value]) => (Array.isArray(value) ? value.length > 0 : value));
  return JSON.stringify(Object.fromEntries(given));
}
