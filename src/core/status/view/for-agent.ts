// The runtime view as one caller may see it. It is built up key by key, so that what is added to the view is not shown unawares.
import type { Caller } from '../../model/access.js';
import type { View } from '../../model/offer.js';
import type { RuntimeView, ViewColumn } from '../../model/runtime-view.js';
import { isNamedIn } from '../../policy/sight.js';
import { mayNameRule, statusForAgent } from '../told.js';

export interface Reach {
  readonly caller: Caller;
  /** Of the product's datasets that the caller may read. */
  readonly views: readonly View[];
  isAnswerable(asset: string | undefined, metric: string): boolean;
}

/** Counts and times of rows are left out wherever they could be of hidden ones. */
export function viewForAgent(whole: RuntimeView, { caller, views, isAnswerable }: Reach): RuntimeView {
  const viewOf = (asset: string | null | undefined): View | undefined =>
    views.find(({ offer }) => offer.dataset.name === asset);
  const sightOf = (asset: string | null | undefined, name: string): string =>
    [...(viewOf(asset)?.sights ?? [])].find(([column]) => column.name === name)?.[1].is ?? 'denied';
  const seesAll = (asset: string | null | undefined): boolean =>
    viewOf(asset)?.rowFilters.length === 0 &&
    [...(viewOf(asset)?.sights.values() ?? [])].every(({ is }) => is === 'clear');
  const { view_schema_version, served_at, product, status, lineage, compatibility, links } = whole;
  const { authored_contract, schema, freshness, tests, observability } = whole;
  const [governance, permissions] = [whole.governance.effective, whole.agent_permissions.effective];
  const { upstreams, downstreams } = lineage.effective;
  const shown = ({ name, asset = '', ...rest }: ViewColumn): ViewColumn[] => {
    const sight = sightOf(asset, name);
    if (sight === 'denied') return [];
    return [sight === 'clear' ? { name, asset, ...rest } : { name, asset, type: 'string', nullable: true }];
  };
  return {
    view_schema_version,
    served_at,
    product,
    authored_contract: {
      ...authored_contract,
      provenance: { ...authored_contract.provenance, validation: { status: 'passed' } },
    },
    status: statusForAgent(status, views, () => upstreams),
    assets: whole.assets
      .filter(({ id }) => viewOf(id))
      .map(({ id, kind, status: own }) => ({ id, kind, ref: id, status: own })),
    schema: { kind: schema.kind, observed_at: schema.observed_at, columns: schema.columns.flatMap(shown) },
    semantics: { metrics: whole.semantics.metrics.filter(({ asset, name }) => isAnswerable(asset, name)) },
    freshness: seesAll(freshness.current.asset)
      ? freshness
      : {
          expectation: freshness.expectation,
          current: { status: freshness.current.status, observed_at: null, age: null },
        },
    tests: {
      summary: tests.summary,
      current: tests.current
        .filter(({ asset, columns = [] }) => columns.every((name) => sightOf(asset, name) === 'clear'))
        .filter(({ id, asset }) => mayNameRule(id, asset, views))
        .map(({ id, asset = null, severity, status: own, last_run_at }) => ({
          id,
          asset,
          severity,
          status: own,
          last_run_at,
        })),
    },
    lineage: {
      effective: {
        upstreams: upstreams.map((link) => ({ ...link, assets: [] })),
        downstreams: downstreams.map((link) => ({ ...link, assets: link.assets?.filter(viewOf) ?? [] })),
      },
    },
    governance: {
      effective: {
        classifications: governance.classifications,
        access: {
          default: governance.access.default,
          allowed_roles: governance.access.allowed_roles.filter((role) => isNamedIn([role], caller)),
        },
        ...(governance.retention && { retention: governance.retention }),
        audit: governance.audit,
      },
    },
    agent_permissions: {
      effective: {
        default: permissions.default,
        grants: permissions.grants.filter(({ principal }) => principal === '*' || isNamedIn([principal], caller)),
        action_tiers: permissions.action_tiers ?? {},
      },
    },
    observability: { docs: observability.docs, run_history: observability.run_history },
    compatibility: { change_policy: compatibility.change_policy, deprecation_window: compatibility.deprecation_window },
    links,
  };
}
