// What each built-in engine of the acquisition pattern can do, as plain data.

export interface RunnerDeclaration {
  readonly name: string;
  readonly capabilities: readonly string[];
}

/** The capabilities that the write path gives to each runner whose rows it lands. */
export const OF_LANDING = [
  'at_most_once',
  'at_least_once',
  'schema_discovery',
  'schema_evolution',
  'dlp_scan',
] as const;
/** The modes that the write path can keep for a runner that delivers a stream's window whole. */
export const BATCH_MODES = ['full_refresh', 'incremental_append', 'incremental_dedup', 'incremental_merge'] as const;

export const RUNNERS: readonly RunnerDeclaration[] = [
  { name: 'duckdb', capabilities: [...BATCH_MODES, 'exactly_once', ...OF_LANDING] },
  { name: 'dlt', capabilities: [...BATCH_MODES, ...OF_LANDING] },
  { name: 'meltano', capabilities: [...BATCH_MODES, ...OF_LANDING] },
  { name: 'airbyte', capabilities: [...BATCH_MODES, 'cdc', ...OF_LANDING] },
  { name: 'kafka-connect', capabilities: ['streaming', 'cdc', 'exactly_once', ...OF_LANDING] },
  { name: 'debezium', capabilities: ['cdc', 'streaming', ...OF_LANDING] },
];
