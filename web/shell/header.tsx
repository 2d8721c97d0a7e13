import { useContext } from 'preact/hooks';
import type { ProductPage, ServerInfo } from '../../src/core/model/http-api.js';
import { useConnection } from '../live/connection.js';
import { keepToken, session } from '../live/session.js';
import { Mark, toneOf } from '../parts/badge.js';
import { clockTime } from '../parts/format.js';
import { addressOf } from './place.js';
import { Viewer } from './viewer.js';

const PAGES = [
  ['/', 'Catalog'],
  ['/lineage', 'Lineage'],
  ['/access', 'Access'],
] as const;

interface Props {
  readonly path: string;
  readonly server: ServerInfo | undefined;
  readonly troubled: ProductPage['facets']['status'];
}

function Refreshed() {
  const { answeredAt, trouble } = useConnection();
  if (answeredAt === undefined) return null;
  return (
    <span class="refreshed">
      {trouble ? 'Not refreshed since' : 'Refreshed'} {clockTime(answeredAt)}
    </span>
  );
}

export function Header({ path, server, troubled }: Props) {
  const { isOperator, offerToken } = useContext(Viewer);
  return (
    <header class="top">
      <a class="brand" href="/" title={server && `fluid ${server.version}`}>
        fluid
      </a>
      <nav aria-label="Pages">
        {PAGES.map(([address, name]) => (
          <a key={address} href={address} aria-current={address === path ? 'page' : undefined}>
            {name}
          </a>
        ))}
      </nav>
      <div class="standing">
        <span class="row" role="status">
          {troubled.map(({ value, count }) => (
            <a key={value} class="badge" data-tone={toneOf(value)} href={addressOf('/', { status: value })}>
              <Mark tone={toneOf(value)} />
              {count} {value}
            </a>
          ))}
        </span>
        {server && server.environment !== 'default' && <span class="tag">Environment: {server.environment}</span>}
        <Refreshed />
        {server && !isOperator && (
          <button type="button" onClick={offerToken}>
            Operator sign-in
          </button>
        )}
        {session.get().token !== null && (
          <button type="button" onClick={() => keepToken(null)}>
            Sign out
          </button>
        )}
      </div>
    </header>
  );
}
