// From `connection.uri` and `reader` to the settings of source-file.
import type { RunContext } from '../../../../../api/index.js';
import type { Settings } from '../../options.js';
import { mappingOf, textOf } from '../json.js';

const STORAGES = new Map(Object.entries({ https: 'HTTPS', s3: 'S3', gs: 'GCS' }));
const FORMATS = new Map(
  Object.entries({
    ...{ csv: 'csv', json: 'json', jsonl: 'jsonl', ndjson: 'jsonl', parquet: 'parquet', feather: 'feather' },
    ...{ xlsx: 'excel', xls: 'excel', xlsb: 'excel_binary', yaml: 'yaml', yml: 'yaml' },
  }),
);

/** Left to itself, pandas turns long ids and decimals into floats, and `NA` into null. */
const AS_TEXT = { dtype: 'str', keep_default_na: false, na_values: [''] };

export async function fileSettings(
  context: RunContext,
  uri: string,
  share: ((path: string) => string) | undefined,
): Promise<Settings> {
  const { format: stated, options } = mappingOf(context.source.reader);
  const scheme = /^(\w+):\/\//.exec(uri)?.[1]?.toLowerCase() ?? 'file';
  const isLocal = scheme === 'file';
  const storage = isLocal ? 'local' : STORAGES.get(scheme);
  const extension = /\.(\w+)(?:\.gz)?(?:\?.*)?$/.exec(uri)?.[1]?.toLowerCase() ?? '';
  const format = FORMATS.get(textOf(stated) ?? extension) ?? textOf(stated);
  return {
    dataset_name: context.streams[0]?.name ?? context.build,
    url: isLocal && share ? share(await context.resolvePath(uri)) : uri,
    ...(format !== undefined && { format }),
    ...(storage !== undefined && { provider: { storage } }),
    reader_options: JSON.stringify({ ...(format === 'csv' && AS_TEXT), ...mappingOf(options) }),
  };
}
