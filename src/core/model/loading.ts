/** How a contract says that its table is made, with what it inherits and its placeholders filled. Empty where builds say it. */
export interface Loading {
  /** In their order. `kind` is such as `lookup`. */
  readonly transformations: readonly { readonly kind: string; readonly definition: string }[];
  /** Each value as text, by a path such as `source.path`, `links.cities.table` or `materialization.scd2.track_columns`. */
  readonly settings: ReadonlyMap<string, string>;
  /** The rest of the files that it inherits from, by a name such as `_domain.yaml slo`. */
  readonly inherited: ReadonlyMap<string, string>;
}

/** The keys of a contract that `Loading` covers. */
export const LOADING_KEYS = [
  'source',
  'links',
  'materialization',
  'quarantine',
  'schema_policy',
  'server',
  'extraction',
  'logic',
  'external_logic',
  'lineage',
  'schedule',
  'upstream',
  'upstream_contracts',
];
