import {
  any,
  anyMapping,
  type Case,
  choice,
  closed,
  dictionary,
  type Edition,
  each,
  either,
  list,
  matching,
  named,
  open,
  type Shape,
  set,
  text,
  texts,
  when,
  whole,
  words,
} from '../../schema/shape.js';
import { acquisition, GUARANTEES, MODES } from './acquisition.js';
import { orchestration, productReference } from './orchestration.js';
import { identifier, MARKS } from './values.js';

const GLUE_SETTINGS = `role script_location command_name python_version glue_version worker_type number_of_workers
  max_capacity timeout max_retries description default_arguments extra_py_files extra_jars connections
  security_configuration execution_class`;

export function build(edition: Edition): Shape {
  const id = identifier(edition);
  const engines = words(
    `sql dbt python spark glue custom ${edition.words('0.7.3', 'duckdb airbyte meltano dlt kafka-connect debezium')} ${edition.words('0.7.6', 'flink')}`,
  );
  const engine = matching(
    `^(?:${engines.join('|')}|dbt-[a-z0-9]+(?:[_-][a-z0-9]+)*)$`,
    `one of ${engines.join(', ')} or dbt-<adapter>`,
  );
  const pattern = (name: string, make: () => Shape): Case =>
    when('pattern', choice(name), { properties: named(name, make) });
  return closed(
    {
      id,
      ...each('description repository'),
      pattern: choice('hybrid-reference embedded-logic multi-stage', edition.words('0.7.3', 'acquisition')),
      engine: { ...engine, examples: engines },
      properties: anyMapping,
      execution: named('execution', () => execution(edition)),
      outputs: list(id),
      dependencies: list(closed({ buildId: id, condition: choice('success completion always') })),
      transformations: list(closed({ ...each('name! model'), outputs: list(id), ...MARKS })),
      ...edition.keys('0.7.3', {
        capabilities: set(choice(MODES, GUARANTEES, 'schema_discovery schema_evolution dlp_scan')),
      }),
      ...MARKS,
    },
    {
      cases: [
        when('properties', any, { 'pattern!': any }),
        pattern('hybrid-reference', hybridReference),
        pattern('embedded-logic', embeddedLogic),
        pattern('multi-stage', () => multiStage(id)),
        ...(edition.has('0.7.3') ? [pattern('acquisition', () => acquisition(edition))] : []),
      ],
    },
  );
}

function hybridReference(): Shape {
  const warning = "The official schema wants a Glue job's name as model, and its settings under vars.";
  return closed(
    {
      ...each('model target'),
      ...each('select models', either(text, texts)),
      vars: anyMapping,
      materializations: dictionary(choice('table view incremental ephemeral')),
      ...MARKS,
      job_name: { is: 'unofficial', shape: text, warning },
    },
    {
      cases: [
        when('job_name', undefined, { 'model!': text }, { orAbsent: true }),
        when('job_name', text, each(GLUE_SETTINGS, any)),
      ],
    },
  );
}

function embeddedLogic(): Shape {
  return closed({
    'sql!': text,
    language: choice('sql flink_sql pyspark scala python r'),
    parameters: anyMapping,
    ...MARKS,
  });
}

const retries = named('retries', () =>
  open({
    maxAttempts: whole(1),
    backoffStrategy: choice('fixed linear exponential'),
    ...each('initialDelay maxDelay'),
  }),
);

function multiStage(id: Shape): Shape {
  const stage = closed({
    name: text,
    pattern: choice('hybrid-reference embedded-logic'),
    properties: anyMapping,
    dependsOn: texts,
    outputs: list(id),
    ...MARKS,
  });
  return closed({
    stages: list(stage),
    orchestration: open({ parallelism: whole(1), retryPolicy: retries }),
    ...MARKS,
  });
}

function execution(edition: Edition): Shape {
  const trigger = open(
    {
      type: choice(
        'schedule event manual dependency dataset schedule_and_dataset timetable',
        edition.words('0.7.6', 'continuous'),
      ),
      ...each('schedule cron timezone event condition'),
      datasets: list(either(text, open(productReference(edition)))),
      datasetsOperator: choice('any all'),
      timetable: anyMapping,
    },
    { cases: [when('type', choice('continuous'), {}, { forbidden: words('schedule cron datasets event timetable') })] },
  );
  const runtime = open({
    platform: choice(
      'local aws gcp azure kubernetes composer mwaa databricks snowflake',
      edition.words('0.7.3', 'athena glue redshift'),
    ),
    resources: open(each('cpu memory disk')),
    environment: dictionary(text),
    executor: choice('LocalExecutor SequentialExecutor CeleryExecutor KubernetesExecutor'),
    ...each('timeout image serviceAccount'),
  });
  const notification = closed({
    type: choice('email slack webhook pagerduty'),
    target: text,
    condition: choice('success failure always'),
  });
  return closed({
    trigger,
    runtime,
    retries,
    notifications: list(notification),
    orchestration: orchestration(edition),
  });
}
