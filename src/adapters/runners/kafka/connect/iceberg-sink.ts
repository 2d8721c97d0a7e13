// The settings of Apache Iceberg's sink connector, from the exposes' bindings.
import { FluidError, type RunContext, type Stream } from '../../../../api/index.js';
import { mappingOption, refuseOption } from '../options.js';
import { asConfig, type Config } from './connector.js';

const TUNING = {
  commitIntervalMs: 'iceberg.control.commit.interval-ms',
  controlTopic: 'iceberg.control.topic',
  routeField: 'iceberg.tables.route-field',
  dynamicEnabled: 'iceberg.tables.dynamic-enabled',
  autoCreate: 'iceberg.tables.auto-create-enabled',
  evolveSchema: 'iceberg.tables.evolve-schema-enabled',
};

function tableOf({ expose, binding: { setting } }: Stream): string {
  const namespace = setting('namespace') ?? setting('database') ?? setting('schema');
  if (namespace === undefined)
    throw new FluidError('invalid-contract', `The Iceberg sink needs a namespace in the binding of ${expose}.`);
  return `${namespace}.${setting('table') ?? expose}`;
}

export function icebergSinkOf(context: RunContext): Config {
  const tuning = mappingOption(context, 'streamingSink');
  const tables = [...new Set(context.streams.map(tableOf))];
  if (tables.length > 1 && tuning.routeField === undefined)
    refuseOption(context, 'streamingSink.routeField', 'is needed for several tables, or each would get every message');
  if (tuning.upsertMode === true)
    context.report('kafka-connect.streamingSink.upsertMode', "Apache Iceberg's sink connector only appends.");
  const setting = (key: string): string | null => context.streams[0]?.binding.setting(key) ?? null;
  return asConfig({
    'connector.class': 'org.apache.iceberg.connect.IcebergSinkConnector',
    'iceberg.tables': tuning.dynamicEnabled === true ? null : tables,
    'iceberg.catalog.type': ['glue', 'hive', 'nessie'].find((type) => type === setting('catalog')) ?? 'rest',
    'iceberg.catalog.uri': setting('uri'),
    'iceberg.catalog.warehouse': setting('warehouse'),
    ...Object.fromEntries(Object.entries(TUNING).map(([ours, theirs]) => [theirs, tuning[ours] ?? null])),
  });
}
