// The APIs that a source's kind names, as settings of dlt's rest_api.
import type { Stream } from '../../../../api/index.js';
import type { Settings } from '../options.js';
import { firstText, refuse } from './source.js';

export interface Service {
  /** Its keys of the connection. */
  readonly keys: readonly string[];
  /** `uri` stands in for the service's usual address. */
  baseUrl(uri: string | undefined, connection: Settings): string;
  readonly client: Settings;
  /** What it adds to the endpoint of a stream that `dlt.resources` does not describe. */
  endpoint(stream: Stream): Settings;
}

const github: Service = {
  keys: ['repository'],
  baseUrl(uri = 'https://api.github.com', connection) {
    const repository = firstText(connection, 'repository');
    if (!/^([\w.-]+\/[\w.-]+|.*[${].*)$/.test(repository ?? ''))
      refuse('A source of the kind github needs connection.repository, as owner/name.');
    return `${uri.replace(/\/$/, '')}/repos/${repository}`;
  },
  client: { paginator: 'header_link' },
  endpoint({ name, window }) {
    const follows = /^(issues|(issues|pulls)\/comments)$/.test(name) && window?.field === 'updated_at';
    const from = follows && window.kind === 'time' ? Date.parse(window.from ?? '') : Number.NaN;
    return {
      params: {
        per_page: 100,
        // Otherwise only the open ones come.
        ...(/^(issues|pulls|milestones)$/.test(name) && { state: 'all' }),
        // `since` has whole seconds, and promises only what is after it.
        ...(from > 0 && { since: `${new Date(from - 1000).toISOString().slice(0, 19)}Z` }),
      },
    };
  },
};

const STRIPE_BY_CREATED =
  /^(balance_transactions|charges|coupons|customers|disputes|events|invoices|payment_intents|payouts|prices|products|refunds|subscriptions|transfers)$/;

const stripe: Service = {
  keys: [],
  baseUrl: (uri = 'https://api.stripe.com') => `${uri.replace(/(\/v1)?\/?$/, '')}/v1`,
  client: {
    paginator: {
      type: 'cursor',
      cursor_path: 'data[-1:].id',
      cursor_param: 'starting_after',
      has_more_path: 'has_more',
    },
  },
  endpoint({ name, window }) {
    const from = window?.field === 'created' && window.kind === 'number' ? window.from : undefined;
    return {
      data_selector: 'data',
      params: {
        limit: 100,
        // Otherwise the cancelled ones do not come.
        ...(name === 'subscriptions' && { status: 'all' }),
        ...(from !== undefined && STRIPE_BY_CREATED.test(name) && { 'created[gte]': from }),
      },
    };
  },
};

export const SERVICES: ReadonlyMap<string, Service> = new Map(Object.entries({ github, stripe }));

export const ANY_API: Service = {
  keys: [],
  baseUrl: (uri) => uri ?? refuse('A REST source needs connection.uri, with the address of its API.'),
  client: {},
  endpoint: () => ({}),
};
