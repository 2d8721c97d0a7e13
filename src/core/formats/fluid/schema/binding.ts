import {
  anyMapping,
  type Case,
  choice,
  closed,
  dictionary,
  type Edition,
  each,
  either,
  filledText,
  flag,
  integer,
  list,
  matching,
  named,
  open,
  type Shape,
  set,
  text,
  texts,
  uri,
  when,
  whole,
} from '../../schema/shape.js';
import { iamArn, MARKS } from './values.js';

export function binding(edition: Edition): Shape {
  return named('binding', () =>
    closed(
      {
        'platform!': choice(
          'local aws gcp azure snowflake databricks kafka kubernetes other',
          edition.words('0.7.4', 'postgres'),
          edition.words('0.7.5', 'confluent pgvector'),
        ),
        'format!': choice(
          'parquet csv json iceberg delta_table s3_file gcs_file bigquery_table snowflake_table',
          'http_api grpc_api kafka_topic pubsub_topic other',
          edition.words('0.7.3', 'snowflake_view redshift_table redshift_serverless redshift_external_schema'),
          edition.words('0.7.4', 'postgres_table athena_table glue_table'),
          edition.words('0.7.5', 'pgvector_table'),
        ),
        'location!': location(edition),
        properties: anyMapping,
        icebergConfig,
        ...edition.keys('0.7.3', {
          governance: named('bindingGovernance', () => closed({ lakeFormation: lakeFormation(edition) })),
        }),
        ...edition.keys('0.7.5', { vectorConfig }),
        ...edition.keys('0.7.6', {
          packaging,
          encryption: closed({
            kms: matching(
              `^(?:product|none|${AWS_KEY}|${GCP_KEY})$`,
              'product, none, or a key of AWS KMS or Cloud KMS',
            ),
          }),
          principals: principals(filledText),
          serialization: closed(each('key value', choice('json avro protobuf xml avro-confluent json-confluent'))),
        }),
        ...MARKS,
      },
      { cases: edition.has('0.7.6') ? CLOUD_CASES : [] },
    ),
  );
}

function location(edition: Edition): Shape {
  return closed({
    ...each('account project dataset database schema table bucket path gateway topic subscription region zone'),
    baseUrl: uri,
    ...edition.keys('0.7.5', {
      ...each('catalog namespace warehouse uri stream workgroup external_schema glue_database'),
      ...each('environment_id kafka_cluster_id confluent_role_arn iam_role_arn'),
      partitionBy: texts,
    }),
    ...edition.keys('0.7.6', { host: text }),
  });
}

const AWS_KEY = '(?:alias|arn:aws[a-z-]*:kms:[a-z0-9-]+:[0-9]{12}:(?:key|alias))/[\\w/-]{1,250}';
const GCP_KEY = 'projects/[a-z0-9.:-]{1,100}/locations/[a-z0-9-]{1,63}/keyRings/[\\w-]{1,63}/cryptoKeys/[\\w-]{1,63}';

function principals(principal: Shape): Shape {
  return dictionary(either(principal, set(principal)));
}

function onCloud(platform: string, foreignKey: string, principal: Shape): Case {
  const kms = matching(`^(?!${foreignKey})`, `a key of ${platform}`);
  return when('platform', choice(platform), { encryption: open({ kms }), principals: principals(principal) });
}

const CLOUD_CASES = [
  onCloud('aws', 'projects/', iamArn),
  onCloud(
    'gcp',
    'alias/|arn:',
    matching('^(?:user|group|serviceAccount|domain):.+$', 'a member such as group:name@example.com'),
  ),
];

export const packaging = named('packaging', () => {
  const mode = choice('isolated shared');
  return closed({
    mode,
    ...each('pool poolManifest', filledText),
    containers: closed(each('bucket database dataset schema warehouse cluster', mode)),
  });
});

const icebergConfig = named('icebergConfig', () =>
  closed({
    writeVersion: whole(1, 2),
    fileFormat: choice('parquet orc avro'),
    partitionSpec: list(
      open({
        ...each('name sourceColumn!'),
        'transform!': choice('identity year month day hour bucket truncate'),
        ...each('numBuckets width', integer),
      }),
    ),
    sortOrder: list(
      open({ 'column!': text, direction: choice('asc desc'), nullOrder: choice('nulls-first nulls-last') }),
    ),
    properties: dictionary(text),
  }),
);

const vectorConfig = named('vectorConfig', () =>
  closed({
    'dimensions!': whole(1, 16_000),
    ...each('embeddingModel table sourceKeyColumn'),
    vectorType: choice('vector halfvec'),
    indexType: choice('hnsw ivfflat none'),
    distanceMetric: choice('cosine inner_product l1 l2'),
    hnsw: closed(each('m efConstruction', whole(1))),
    ivfflat: closed({ lists: whole(1) }),
  }),
);

function lakeFormation(edition: Edition): Shape {
  const permission = choice(
    'ALL SELECT INSERT DELETE ALTER DROP DESCRIBE CREATE_TABLE CREATE_DATABASE DATA_LOCATION_ACCESS',
  );
  return closed({
    registerLocation: flag,
    grants: list(
      closed({
        'principal!': iamArn,
        'permissions!': set(permission, { min: 1 }),
        ...each('permissionsWithGrantOption columns excludedColumns', set(text)),
      }),
    ),
    tags: dictionary(text),
    rowFilter: closed({
      ...each('name! rowExpression!'),
      ...each('columnNames excludedColumnNames', set(text)),
      allColumns: flag,
    }),
    ...edition.keys('0.7.6', {
      bucketPolicy: choice('cross-account all-grantees none'),
      maskedViews: closed(each('definer! validationConnection!')),
    }),
  });
}
