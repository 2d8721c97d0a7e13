// A promoted product as one document. It is made of what is stored, and never looks at the data.
import type { Ending } from '../../model/facts.js';
import { groupBy } from '../../model/group-by.js';
import { isOpen } from '../../model/incident.js';
import type { Offer } from '../../model/offer.js';
import { layering } from '../../model/product.js';
import type { Origin } from '../../model/promotion.js';
import {
  type RuntimeView,
  VIEW_SCHEMA_VERSION,
  type ViewLink,
  type ViewMetric,
  type ViewRun,
} from '../../model/runtime-view.js';
import type { SemanticMetric } from '../../model/semantic-model.js';
import type { Status } from '../../model/status.js';
import { incidentId } from '../incidents.js';
import { lifecycleOf } from '../lifecycle.js';
import type { Standing } from '../standing.js';
import { ancestorsOf, type Products, statusOf, type Upstream, upstreamsOf } from '../status.js';
import { assetsOf, freshnessIn, schemaOf, testsOf } from './data.js';
import { governanceOf, permissionsOf } from './governance.js';

const AVAILABILITY: Readonly<Record<Status, ViewLink['status']>> = {
  retired: 'unavailable',
  blocked: 'unavailable',
  degraded: 'degraded',
  deprecated: 'available',
  unknown: 'unknown',
  healthy: 'available',
};

/** What stands between a repository and a commit in the address of a file, by a word of the host's name. */
const FILE_PAGES = Object.entries({ github: 'blob', gitlab: '-/blob', bitbucket: 'src', codeberg: 'src/commit' });

/** An id stands for its highest major version, and `id@1` for an earlier one. A URL's path cannot hold an id of only dots. */
export function nameOf(standing: Standing, products: Products): string {
  const { product, major } = standing.promotion;
  return products.withId(product)[0] === standing && /[^.]/.test(product) ? product : `${product}@${major}`;
}

function pageOf({ repository, path, commit }: Origin): string | null {
  const [, host = '', name] =
    /^(?:\w+:\/\/)?(?:[^@/]+@)?([^:/]+)(?::\d+(?=\/))?[:/](.+?)(?:\.git)?\/?$/.exec(repository ?? '') ?? [];
  const [, page] = FILE_PAGES.find(([word]) => host.split('.').includes(word)) ?? [];
  return page ? `https://${host}/${name}/${page}/${commit}/${path.split('/').map(encodeURIComponent).join('/')}` : null;
}

function formulaOf(metric: SemanticMetric, { semantics }: Offer): string {
  if (metric.type === 'ratio') return `${metric.numerator} / ${metric.denominator}`;
  if (metric.type === 'derived') return metric.expression;
  const { aggregation, expression = metric.measure } =
    semantics.measures.find(({ name }) => name === metric.measure) ?? {};
  return aggregation ? `${aggregation}(${expression.replace(/^"(\w+)"$/, '$1')})` : expression;
}

const metricsOf = (offer: Offer): ViewMetric[] =>
  offer.semantics.metrics.map((metric) => ({
    name: metric.name,
    expression: formulaOf(metric, offer) + (metric.filter ? ` where ${metric.filter}` : ''),
    description: metric.description ?? null,
    asset: offer.dataset.name,
  }));

function lineageOf(standing: Standing, products: Products, now: Date): RuntimeView['lineage']['effective'] {
  function link(ref: string, other: Standing | undefined, uses: readonly Upstream[]): ViewLink {
    const status = other && statusOf(other, products, now).current;
    const assets = [...new Set(uses.flatMap(({ input }) => input.dataset?.value ?? []))];
    return {
      kind: 'data_product',
      ref,
      status: AVAILABILITY[status ?? 'unknown'],
      product_status: status ?? null,
      assets,
    };
  }
  const byName = groupBy(upstreamsOf(standing, products), ({ input, standing: other }) =>
    other ? nameOf(other, products) : input.product.value,
  );
  return {
    upstreams: [...byName].map(([ref, uses]) => link(ref, uses[0].standing, uses)),
    downstreams: products.consumersOf(standing.contract.id).flatMap((consumer) => {
      const uses = upstreamsOf(consumer, products).filter((each) => each.standing === standing);
      return uses.length > 0 ? [link(nameOf(consumer, products), consumer, uses)] : [];
    }),
  };
}

function observabilityOf({
  stewardship: { docs },
  endings,
  incidents,
  promotion,
}: Standing): RuntimeView['observability'] {
  const runs = endings.map(
    ({ run: id, state: status, startedAt, at, build }): ViewRun => ({
      id,
      status,
      started_at: startedAt,
      ended_at: at,
      build,
    }),
  );
  const sum = (of: (ending: Ending) => number): number => endings.reduce((total, each) => total + of(each), 0);
  const metrics = {
    records_read: sum((each) => each.records_read),
    records_landed: sum((each) => each.records_total),
    records_rejected: sum((each) => each.records_rejected),
  };
  return {
    docs: { url: Object.values(docs)[0] ?? null, others: docs },
    run_history: { latest_run: runs[0] ?? null, by_build: runs },
    incidents: incidents
      .filter(({ isHandedOver }) => !isHandedOver)
      .map((incident) => ({
        id: incidentId(promotion, incident),
        opened_at: incident.changes[0]?.at ?? '',
        closed_at: isOpen(incident) ? null : (incident.changes.at(-1)?.at ?? null),
        changes: incident.changes,
        untold: incident.untold,
      })),
    metrics: endings.length > 0 ? metrics : null,
  };
}

export function viewOf(standing: Standing, products: Products, now: Date): RuntimeView {
  const { contract, promotion, offers, stewardship } = standing;
  const { product } = contract;
  const { team, email } = product.owner;
  const status = statusOf(standing, products, now);
  const route = `/api/v0/products/${encodeURIComponent(nameOf(standing, products))}`;
  return {
    view_schema_version: VIEW_SCHEMA_VERSION,
    served_at: now.toISOString(),
    product: {
      id: contract.id,
      name: product.name ?? null,
      version: contract.version ?? null,
      layer: layering(product).layer ?? null,
      owner: { type: team ? 'team' : email ? 'person' : 'unknown', name: team ?? email ?? null, email: email ?? null },
      domain: { name: product.domain ?? null },
      purpose: product.description ?? null,
      environment: promotion.environment,
      lifecycle: lifecycleOf(contract) ?? null,
      tags: product.tags,
    },
    authored_contract: {
      format: promotion.format.name,
      schema_version: promotion.format.version,
      revision: promotion.number,
      digest: promotion.revision,
      provenance: {
        repository: promotion.repository,
        path: promotion.path,
        commit_sha: promotion.commit,
        promoted_at: promotion.promotedAt,
        promoter: promotion.promoter,
        validation: { status: 'passed', warnings: promotion.warnings },
      },
    },
    status,
    assets: assetsOf(standing),
    schema: schemaOf(standing),
    semantics: { metrics: offers.flatMap(metricsOf) },
    freshness: freshnessIn(standing, now),
    tests: testsOf(standing, now),
    lineage: { effective: lineageOf(standing, products, now) },
    governance: { effective: governanceOf(standing, [...ancestorsOf(standing, products).keys()]) },
    agent_permissions: { effective: permissionsOf(standing, status) },
    observability: observabilityOf(standing),
    compatibility: {
      change_policy: (product.evolution.strategy ?? 'semver').replace('semantic_versioning', 'semver'),
      deprecation_window: stewardship.noticePeriod ?? null,
      waived_changes: promotion.waived,
    },
    links: {
      self: `${route}/contract-view`,
      authored_contract: pageOf(promotion),
      lineage: `${route}/lineage`,
      runs: `${route}/runs`,
      policies: `${route}/policies`,
      tests: `${route}/tests`,
    },
  };
}
