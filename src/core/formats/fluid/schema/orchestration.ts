import {
  any,
  anyMapping,
  type Case,
  choice,
  type Edition,
  each,
  flag,
  integer,
  type Keys,
  list,
  matching,
  named,
  number,
  open,
  type Shape,
  text,
  texts,
  when,
  whole,
} from '../../schema/shape.js';
import { duration, identifier, lowerIdentifier } from './values.js';

export function productReference(edition: Edition): Keys {
  return { ...each('productId! exposeId!', identifier(edition)), versionConstraint: text };
}

export function orchestration(edition: Edition): Shape {
  return named('orchestration', () =>
    open({
      'engine!': choice('airflow dagster prefect kubeflow custom none'),
      mode: choice('generated manual hybrid'),
      generateOnChange: flag,
      airflow: named('airflow', () => airflow(edition)),
      ...each('dagster prefect', anyMapping),
    }),
  );
}

function airflow(edition: Edition): Shape {
  const oneTask = named('task', () => task(edition));
  return open({
    'dagId!': lowerIdentifier,
    dagConfig: open({
      ...each('description schedule startDate endDate onSuccessCallback onFailureCallback slaCallback'),
      catchup: flag,
      maxActiveRuns: whole(1),
      dagRunTimeout: duration,
      defaultArgs: anyMapping,
      tags: texts,
    }),
    taskDefaults: taskDefaults(),
    tasks: list(oneTask, { min: 1 }),
    taskGroups: list(open({ ...each('groupId! description'), tasks: list(oneTask) })),
    sensors: list(
      open({
        'taskId!': text,
        'sensorType!': choice('FileSensor ExternalTaskSensor TimeSensor HttpSensor S3KeySensor GCSObjectSensor custom'),
        params: anyMapping,
        ...each('pokInterval timeout', whole(1)),
        mode: choice('poke reschedule'),
        dependencies: texts,
      }),
    ),
  });
}

function taskDefaults(): Shape {
  const reaction = open({
    action: choice('notify create_incident log custom'),
    channel: text,
    severity: choice('low medium high critical'),
    when: choice('always maxAttemptsExceeded nonRetryableError'),
  });
  return open({
    retries: whole(0),
    ...each('retryDelay executionTimeout', duration),
    ...each('pool queue'),
    priority: integer,
    triggerRule: choice('all_success all_failed all_done one_success one_failed none_failed none_skipped'),
    errorHandling: open({
      strategy: choice('fixed linear_backoff exponential_backoff'),
      ...each('retryableErrors nonRetryableErrors', texts),
      onError: list(reaction),
    }),
  });
}

/** What a type of task needs in `params`, whether `type` names it or the older `operator`. */
function paramsOf(type: string, operator: string, params: Shape): Case[] {
  return [when('type', choice(type), { params }), when('operator', matching(operator, operator), { params })];
}

function task(edition: Edition): Shape {
  const priced = each('units pricePerUnit', number);
  return open(
    {
      'taskId!': lowerIdentifier,
      type: choice(
        'provider_action fluid_validate fluid_plan fluid_apply fluid_execute fluid_verify fluid_dq_check',
        'bash python branch_python sensor email http snowflake_query bigquery_query bigquery_job glue_job databricks_job custom',
      ),
      provider: choice('local aws gcp azure snowflake databricks kafka kubernetes custom'),
      action: matching('^[a-z0-9_]+\\.[a-z0-9_]+$', 'a service and an operation, such as s3.ensure_bucket'),
      ...each('operator buildStepRef doc docMd uiColor uiFgcolor'),
      dependencies: texts,
      ...each('params overrides', anyMapping),
      produces: list(
        open({
          'exposeId!': identifier(edition),
          dataset: text,
          updateStrategy: choice('replace append merge upsert'),
        }),
      ),
      dataProductDependencies: list(open({ ...productReference(edition), awaitFreshness: duration })),
      xcom: open({
        push: list(open({ key: text, serializer: choice('json pickle cloudpickle custom') })),
        pull: list(open({ ...each('key task_id dag_id'), map_indexes: list(any) })),
      }),
      accessControl: open({ ...each('requiredRoles approvers', texts), approvalRequired: flag }),
      costEstimate: open({
        compute: open({ ...priced, currency: text }),
        storage: open(priced),
        ...each('total alertThreshold', number),
        trackActual: flag,
        budget: open({ monthly: number, ...each('stopOnExceed alertOnExceed', flag) }),
      }),
    },
    {
      cases: [
        when('type', choice('provider_action'), each('provider! action! params!', any)),
        ...paramsOf('fluid_execute', 'FluidExecute', open(each('contract_path! build_id'))),
        ...paramsOf('bash', 'Bash', open({}, { atLeastOneOf: ['bash_command', 'command'] })),
        ...paramsOf('python', 'Python', open({}, { atLeastOneOf: ['python_callable', 'callable'] })),
      ],
    },
  );
}
