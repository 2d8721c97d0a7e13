// What an expose says besides its columns and rules. Its shape is for the schema to judge.
import { canonicalText, isMapping, type Stated } from '../../model/document.js';
import type { Admission, AgentPolicy, Policy, SemanticElement, Semantics, Terms } from '../../model/terms.js';
import type { Entry } from '../entry.js';

export function readTerms(expose: Entry, bindings: readonly Entry[], productLifecycle: Entry): Terms {
  const contract = expose.get('contract');
  const policy = expose.get('policy');
  return {
    semantics: readSemantics(expose.get('semantics')),
    policy: readPolicy(policy, expose.get('mcp')),
    guarantees: {
      compatibility: contract.dig('guarantees', 'compatibility').stated(),
      evolution: contract.dig('guarantees', 'evolution').texts(),
      noticePeriod: [expose.get('lifecycle'), productLifecycle]
        .map((each) => each.dig('deprecationPolicy', 'noticePeriod').text())
        .find(Boolean),
    },
    state: expose.dig('lifecycle', 'state').text(),
    replacement: [expose.get('lifecycle'), productLifecycle]
      .map((each) => each.dig('deprecationPolicy', 'replacement').prose())
      .find(Boolean),
    schemaPolicy: contract.get('schemaPolicy').text(),
    signature: contract.get('schemaSignature').stated(),
    openapi: contract.get('openapiRef').stated(),
    contractId: contract.get('id').stated(),
    columnMentions: [
      ...policy.dig('privacy', 'masking').pluck('column'),
      ...policy.dig('authz', 'columnRestrictions').pluck('columns'),
      ...bindings.flatMap(columnsOfBinding),
    ],
  };
}

/** The entries of `partitionBy` that are a column, and not a transform such as `day(at)`. */
export function plainPartitions(holder: Entry): Stated[] {
  return holder
    .get('partitionBy')
    .allStated()
    .filter(({ value }) => !value.includes('('));
}

function columnsOfBinding(binding: Entry): Stated[] {
  const iceberg = binding.get('icebergConfig');
  const lakeFormation = binding.dig('governance', 'lakeFormation');
  return [
    ...iceberg.get('partitionSpec').pluck('sourceColumn'),
    ...plainPartitions(binding.get('location')),
    ...iceberg.get('sortOrder').pluck('column'),
    ...binding.dig('vectorConfig', 'sourceKeyColumn').allStated(),
    ...['columns', 'excludedColumns'].flatMap((key) => lakeFormation.get('grants').pluck(key)),
    ...['columnNames', 'excludedColumnNames'].flatMap((key) => lakeFormation.dig('rowFilter', key).allStated()),
  ];
}

function readSemantics(semantics: Entry): Semantics {
  function elements<T>(key: string, more: (entry: Entry) => T): (SemanticElement & T)[] {
    return semantics
      .get(key)
      .items()
      .flatMap((entry) => {
        const name = entry.get('name').stated();
        if (name === undefined || !isMapping(entry.value)) return [];
        const expression = entry.get('expr').stated() ?? (key === 'metrics' ? undefined : name);
        const { description, owner, createMetric, ...meaning } = entry.value;
        const definition = canonicalText({ ...meaning, expr: expression?.value });
        return [
          { name, description: entry.get('description').prose(), expression, definition, at: entry.at, ...more(entry) },
        ];
      });
  }
  return {
    entities: elements('entities', () => ({})),
    measures: elements('measures', (measure) => {
      const window = measure.get('nonAdditiveDimension');
      const names = [window.get('name'), measure.get('aggTimeDimension'), semantics.get('defaultAggTimeDimension')];
      return {
        createsMetric: measure.get('createMetric').flag() ?? false,
        lacksWindow: window.exists && !names.some(({ exists }) => exists) ? window.at : undefined,
      };
    }),
    dimensions: elements('dimensions', (dimension) => ({
      isCategorical: dimension.get('type').text() === 'categorical',
    })),
    metrics: elements('metrics', (metric) => ({
      type: metric.get('type').text(),
      measure: metric.get('measure').stated(),
      numerator: metric.get('numerator').stated(),
      denominator: metric.get('denominator').stated(),
      isFiltered: metric.get('filter').exists,
      inputs: ['inputMetrics', 'numerator', 'denominator'].flatMap((key) => metric.get(key).allStated()),
    })),
    dimensionMentions: [
      ...semantics.get('defaultAggTimeDimension').allStated(),
      ...semantics
        .get('measures')
        .items()
        .flatMap((measure) => [
          ...measure.get('aggTimeDimension').allStated(),
          ...measure.dig('nonAdditiveDimension', 'name').allStated(),
        ]),
    ],
  };
}

/** Reads the pair `allowed<What>` and `denied<What>`. */
export function readAdmission(holder: Entry, what: string): Admission {
  const allowed = holder.get(`allowed${what}`);
  return { allowed: allowed.exists ? allowed.allStated() : undefined, denied: holder.get(`denied${what}`).allStated() };
}

export function readPolicy(policy: Entry, mcp: Entry): Policy {
  const authz = policy.get('authz');
  const privacy = policy.get('privacy');
  const text = (entry: Entry, key: string): string => entry.get(key).text() ?? '';
  const columnRules = (access: readonly string[], word: (rule: Entry, column: string) => string): string[] =>
    authz
      .get('columnRestrictions')
      .items()
      .filter((rule) => access.includes(rule.get('access').text() ?? 'deny'))
      .flatMap((rule) =>
        rule
          .get('columns')
          .texts()
          .map((column) => word(rule, column)),
      );
  return {
    classification: policy.get('classification').text() ?? mcp.dig('classification', 'dataClass').text(),
    authentication: policy.get('authn').text(),
    permissions: [
      ...authz
        .get('readers')
        .texts()
        .map((reader) => `${reader} may read`),
      ...authz
        .get('writers')
        .texts()
        .map((writer) => `${writer} may write`),
      ...columnRules(['allow'], (rule, column) => `${text(rule, 'principal')} may read ${column}`),
    ],
    restrictions: [
      ...columnRules(['deny'], (rule, column) => `${column} is hidden from ${text(rule, 'principal')}`),
      ...columnRules(
        ['mask'],
        (rule, column) => `${column} is masked by ${text(rule, 'mask')} for ${text(rule, 'principal')}`,
      ),
      ...privacy
        .get('masking')
        .items()
        .map(
          (mask) =>
            `${text(mask, 'column')} is masked by ${text(mask, 'strategy')}${mask.get('params').exists ? ` ${canonicalText(mask.get('params').value)}` : ''}`,
        ),
      ...privacy
        .dig('rowLevelPolicy', 'expression')
        .texts()
        .map((where) => `rows are limited to ${where}`),
      ...authz
        .get('rowFilters')
        .items()
        .map((filter) => `rows are limited to ${text(filter, 'where')} for ${text(filter, 'principal')}`),
    ],
    agents: readAgentPolicy(policy.get('agentPolicy'), mcp),
    at: policy.at,
  };
}

function readAgentPolicy(agents: Entry, mcp: Entry): AgentPolicy {
  const forbidden = (key: string): number | undefined => (agents.get(key).flag() === false ? 0 : undefined);
  const limits = Object.entries({
    maxTokensPerRequest: agents.get('maxTokensPerRequest').count(),
    maxTokensPerDay: agents.get('maxTokensPerDay').count(),
    maxRetentionDays: agents.dig('retentionPolicy', 'maxRetentionDays').count(),
    maxRows: mcp.dig('sampling', 'maxRows').count(),
    canStore: forbidden('canStore'),
    canReason: forbidden('canReason'),
  });
  return {
    isServed: mcp.isFlag ? mcp.flag() === true : mcp.exists,
    models: readAdmission(agents, 'Models'),
    useCases: readAdmission(agents, 'UseCases'),
    limits: Object.fromEntries(limits.flatMap(([key, limit]) => (limit === undefined ? [] : [[key, limit]]))),
  };
}
