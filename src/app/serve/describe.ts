// What an agent is told of an expose. It comes from the contract alone, and says nothing of what the caller cannot see.
import { fluidTypeName } from '../../core/formats/fluid/type-name.js';
import type { Mapping } from '../../core/model/document.js';
import type { Offer, TermsOfUse, View } from '../../core/model/offer.js';
import { promisesOf } from '../../core/model/promises.js';
import type { Meaning, SemanticMetric } from '../../core/model/semantic-model.js';
import { answerableMetrics } from '../../core/semantics/compile.js';
import { isGroupable } from '../../core/semantics/dimensions.js';
import { isJoinable } from '../../core/semantics/joined-rows.js';
import { columnNamed } from '../../core/semantics/reading.js';
import { routesFrom, spellRoute } from '../../core/semantics/routes.js';
import { knownKindOf } from '../connect/server-kind.js';
import type { ListedExpose } from './gateway-types.js';
import type { Visit } from './visit.js';

type Named = Meaning & { readonly name: string };

const meaningOf = ({ name, description, businessName, synonyms }: Named): Named => ({
  name,
  description,
  businessName,
  synonyms,
});
const mentions = (element: Named, word: string): boolean =>
  Object.values(meaningOf(element)).join(' ').toLowerCase().includes(word);

/** The strictest of each. */
export function termsOf(offers: Iterable<Offer>): TermsOfUse {
  const all = [...offers].map(({ access }) => access.use);
  const both = (key: 'canStore' | 'canReason'): boolean | undefined =>
    all.some((use) => use[key] === false) ? false : all[0]?.[key];
  const retentions = all.flatMap(({ retentionPolicy }) => retentionPolicy ?? []);
  const days = retentions.flatMap(({ maxRetentionDays }) => maxRetentionDays ?? []);
  return {
    canStore: both('canStore'),
    canReason: both('canReason'),
    retentionPolicy: retentions[0] && {
      maxRetentionDays: days.length > 0 ? Math.min(...days) : undefined,
      requireDeletion: retentions.some(({ requireDeletion }) => requireDeletion),
    },
    purposeLimitation:
      [...new Set(all.flatMap(({ purposeLimitation }) => purposeLimitation ?? []))].join('; and ') || undefined,
  };
}

/** Of each promoted product that is served though it is not healthy. */
export function noticesOf(offers: readonly Offer[], { statusOf }: Visit): string[] | undefined {
  const notices = offers.flatMap((offer) => {
    const { current = 'healthy', reason, replacement } = statusOf(offer) ?? {};
    const instead = replacement && current === 'deprecated' ? ` Use ${replacement}.` : '';
    return current === 'healthy' ? [] : [`The status of ${offer.contract.id} is ${current}. ${reason}${instead}`];
  });
  return notices.length > 0 ? [...new Set(notices)] : undefined;
}

function schemaOf({ offer, sights }: View): (Named & Mapping)[] {
  const promises = promisesOf(offer.dataset);
  return [...sights].flatMap(([column, sight]): (Named & Mapping)[] => {
    if (sight.is === 'denied') return [];
    const { name } = column;
    if (sight.is === 'redacted')
      return [{ name, type: 'string', sensitivity: column.classification, access: 'redacted' }];
    const meaning = { name, ...offer.meanings.get(column) };
    const type = column.typeName ?? fluidTypeName(column);
    if (sight.is === 'masked')
      return [
        { ...meaning, type: sight.mask.is === 'k_anonymity' ? type : 'string', access: 'masked', mask: sight.mask.is },
      ];
    const { required, values, minimum, maximum } = promises.of(column);
    return [{ ...meaning, type, required, allowedValues: values, minimum: minimum?.value, maximum: maximum?.value }];
  });
}

function metricOf({ at, classification, ...metric }: SemanticMetric): Named & Mapping {
  return metric;
}

function semanticsOf(view: View, views: readonly View[]) {
  const { semantics, dataset } = view.offer;
  const answerable = answerableMetrics(view, views);
  const promises = promisesOf(dataset);
  return {
    entities: semantics.entities
      .filter(({ name, expressions }) => expressions.every((expression) => isGroupable(view, { name, expression })))
      .map((entity) => ({ ...meaningOf(entity), type: entity.type })),
    dimensions: semantics.dimensions
      .filter((dimension) => isGroupable(view, dimension))
      .map((dimension) => {
        const column = columnNamed(view, dimension.expression.replace(/^"|"$/g, ''));
        const allowedValues =
          column && view.sights.get(column)?.is === 'clear' ? promises.of(column).values : undefined;
        return { ...meaningOf(dimension), type: dimension.type, grain: dimension.grain, allowedValues };
      }),
    measures: semantics.measures
      .filter(({ name }) => answerable.some((metric) => metric.type === 'simple' && metric.measure === name))
      .map((each) => ({
        ...meaningOf(each),
        agg: each.aggregation,
        expr: each.expression,
        nonAdditiveDimension: each.nonAdditive,
      })),
    metrics: semantics.metrics.filter((metric) => answerable.includes(metric)).map(metricOf),
  };
}

/** It names no path or host. The table is called as an agent's SQL must call it. */
export function bindingOf({
  contract,
  dataset,
}: Offer): Pick<ListedExpose, 'platform' | 'format' | 'tableReference' | 'dialect'> {
  const server = dataset.binding ?? contract.servers[0];
  const kind = server && knownKindOf(server);
  return {
    platform: server?.type ?? null,
    format: server?.settings.format ?? null,
    tableReference: dataset.name,
    dialect: kind === 'files' || kind === 'iceberg' ? 'duckdb' : (kind ?? null),
  };
}

export function describeView(
  view: View,
  visit: Visit,
  words: readonly string[],
  capabilities: readonly string[],
): Mapping {
  const { offer } = view;
  const { contract, dataset, access, semantics } = offer;
  const narrowed = <T extends Named>(all: readonly T[]): T[] =>
    all.filter((each) => words.length === 0 || words.some((word) => mentions(each, word)));
  const lists = Object.entries<readonly Named[]>(semanticsOf(view, visit.views)).map(([key, all]) => [
    key,
    narrowed(all),
  ]);
  const joins = [...routesFrom(view, visit.views)].flatMap(([other, routes]) =>
    routes
      .filter((route) => route.length > 0 && route.every(isJoinable))
      .map((route) => ({
        expose: visit.nameOf(other.offer),
        entities: route.map(({ entity }) => entity.name),
        dimensions: narrowed(other.offer.semantics.dimensions.filter((each) => isGroupable(other, each))).map(
          ({ name }) => spellRoute(route, name),
        ),
      })),
  );
  return {
    exposeId: dataset.name,
    productId: contract.id,
    title: offer.title ?? contract.product.name ?? null,
    kind: dataset.kind ?? null,
    version: dataset.version ?? contract.version ?? null,
    description: dataset.description ?? contract.product.description,
    guidance: offer.guidance.length > 0 ? offer.guidance : undefined,
    dataClass: access.dataClass ?? null,
    status: visit.statusOf(offer)?.current,
    rowsAreFiltered: view.rowFilters.length > 0,
    contract: { schema: narrowed(schemaOf(view)) },
    semantics: {
      name: semantics.name,
      description: semantics.description,
      defaultAggTimeDimension: semantics.defaultTimeDimension,
      ...Object.fromEntries(lists),
    },
    joins,
    binding: { ...bindingOf(offer), capabilities },
    agentPolicy: {
      allowedModels: access.models.allowed,
      deniedModels: access.models.denied,
      allowedUseCases: access.useCases.allowed,
      deniedUseCases: access.useCases.denied,
      maxTokensPerRequest: access.tokensPerRequest,
      maxTokensPerDay: access.tokensPerDay,
      auditRequired: access.needsAudit,
      ...access.use,
    },
  };
}

/** The exposes that the caller may read, with those first in which most of the words are found. */
export function search(visit: Visit, words: readonly string[], limit: number): Mapping {
  const found = visit.views.map((view) => {
    const { offer } = view;
    const { contract, dataset } = offer;
    const { metrics, measures, dimensions } = semanticsOf(view, visit.views);
    const [title, description] = [
      offer.title ?? contract.product.name,
      dataset.description ?? contract.product.description,
    ];
    const own = {
      name: dataset.name,
      businessName: title,
      description,
      synonyms: [contract.id, ...(dataset.tags ?? []), ...(offer.meanings.get(dataset)?.synonyms ?? [])],
    };
    const all: Named[] = [own, ...metrics, ...measures, ...dimensions, ...schemaOf(view)];
    const matches = all.filter((each) => words.some((word) => mentions(each, word)));
    const entry = {
      expose: visit.nameOf(offer),
      exposeId: dataset.name,
      productId: contract.id,
      title: title ?? null,
      description: description ?? null,
      dataClass: offer.access.dataClass ?? null,
      status: visit.statusOf(offer)?.current,
      metrics: metrics.map(({ name }) => name),
      matches: [...new Set(matches.map(({ name }) => name))],
    };
    return { entry, score: words.filter((word) => matches.some((each) => mentions(each, word))).length };
  });
  const unnamed = visit.denials().find(({ reason }) => /^missing-(model|use-case)/.test(reason));
  const hits = found.filter(({ score }) => score > 0 || words.length === 0).toSorted((a, b) => b.score - a.score);
  return {
    exposes: hits.slice(0, limit).map(({ entry }) => entry),
    total: hits.length,
    truncated: hits.length > limit,
    notice: unnamed && `Some exposes are left out. ${unnamed.message}`,
  };
}
