import { useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import type { ProductPage, ServerInfo } from '../../src/core/model/http-api.js';
import { AccessPage } from '../access/access-page.js';
import { CatalogPage } from '../catalog/catalog-page.js';
import { LineagePage } from '../lineage/lineage-page.js';
import { useConnection } from '../live/connection.js';
import { useStore } from '../live/store.js';
import { useLive } from '../live/use-live.js';
import { Loaded } from '../parts/loaded.js';
import { ProductDetails } from '../product/product-page.js';
import { Header } from './header.js';
import { OperatorDialog } from './operator-dialog.js';
import { Outage } from './outage.js';
import { place, refIn } from './place.js';
import { title } from './title.js';
import { Viewer } from './viewer.js';

function Page({ path }: { readonly path: string }) {
  const ref = refIn(path);
  if (ref) return <ProductDetails key={ref} product={ref} />;
  if (/^\/lineage\/?$/.test(path)) return <LineagePage />;
  if (/^\/access\/?$/.test(path)) return <AccessPage />;
  return <CatalogPage />;
}

/** It has no part of the page, so that a change of title draws nothing. */
function TabTitle({ overall }: { readonly overall: string }) {
  const { name, trouble = overall } = useStore(title);
  const lead = useConnection().trouble ? 'Not current' : trouble;
  useLayoutEffect(() => {
    document.title = [lead, name, 'fluid'].filter(Boolean).join(' · ');
  }, [lead, name]);
  return null;
}

export function Frame() {
  const { pathname } = useStore(place);
  const server = useLive<ServerInfo>('/server');
  const counts = useLive<ProductPage>(server.value ? '/products?limit=1' : null, { hasStatus: true });
  const [isOffered, setOffered] = useState(false);
  const isOperator = server.value?.is_operator ?? false;
  const viewer = useMemo(() => ({ isOperator, offerToken: () => setOffered(true) }), [isOperator]);
  const troubled = (counts.value?.facets.status ?? []).filter(({ value }) => ['blocked', 'degraded'].includes(value));

  const main = useRef<HTMLElement>(null);
  const lastPath = useRef(pathname);
  const toMain = (): void => main.current?.focus({ preventScroll: true });
  useLayoutEffect(() => {
    if (lastPath.current !== pathname) toMain();
    lastPath.current = pathname;
  }, [pathname]);
  function skip(event: Event): void {
    event.preventDefault();
    toMain();
  }

  return (
    <Viewer.Provider value={viewer}>
      <TabTitle overall={troubled.map(({ value, count }) => `${count} ${value}`).join(', ')} />
      {/* biome-ignore lint/a11y/useValidAnchor: it is a link, which only keeps the section's anchor in the address. */}
      <a class="skip" href="#content" onClick={skip}>
        Skip to the content
      </a>
      <Header path={pathname} server={server.value} troubled={troubled} />
      <Outage />
      <main id="content" ref={main} tabIndex={-1}>
        <Loaded live={server}>{() => <Page path={pathname} />}</Loaded>
      </main>
      {isOffered && <OperatorDialog onClose={() => setOffered(false)} />}
    </Viewer.Provider>
  );
}
