// dlt's filesystem.
import { dirname, sep } from 'node:path';
import { isMapping, type RunContext, type Stream } from '../../../../api/index.js';
import {
  type Connection,
  type DltSource,
  firstText,
  refuse,
  reportOtherKeys,
  STREAM_PLACEHOLDER,
  shownAddress,
  type Told,
} from './source.js';

const KEYS = ['uri', 'path', 'bucket_url'];
const S3_KEYS = ['region', 'endpointUrl', 'user', 'accessKeyId', 'secretAccessKey', 'sessionToken'];
const REMOTE = /^(?!file:)\w+:\/\//i;

function uriOf(settings: Connection['settings']): string {
  return firstText(settings, ...KEYS) ?? refuse('A source of files needs connection.uri.');
}

const addressOf = (uri: string, { name }: Stream): string => uri.replace(STREAM_PLACEHOLDER, () => name);

/** dlt takes a folder and a glob. An address without a glob is a file, or else a folder. */
function searchesAt(address: string): (readonly [string, string])[] {
  const [, folder, glob] = /^(\w+:\/\/[^*?[]*)\/([^/]*[*?[].*)$/s.exec(address) ?? [];
  if (folder !== undefined && glob !== undefined) return [[folder, glob]];
  const [, parent, file] = /^(\w+:\/\/.+)\/([^/]+)$/s.exec(address) ?? [];
  return [...(parent !== undefined && file !== undefined ? [[parent, file] as const] : []), [address, '**/*']];
}

/** Our own search knows which files are data, reads partitions from their paths, and keeps outputs apart. */
async function localSearch(context: RunContext, address: string): Promise<Told> {
  const paths = (await context.findFiles(address)).map(({ path }) => path);
  let folder = dirname(paths[0] ?? '');
  while (folder !== dirname(folder) && !paths.every((path) => path.startsWith(folder + sep))) folder = dirname(folder);
  return { paths, folder };
}

async function credentialsOf({ source, variable }: RunContext, { settings }: Connection, uri: string): Promise<Told> {
  const { credentials = {} } = settings;
  if (!isMapping(credentials)) refuse("connection.credentials must be a mapping, with dlt's names.");
  if (!/^s3:/i.test(uri)) return credentials;
  const { user, password, token } = await source.login();
  const own = {
    aws_access_key_id: user,
    aws_secret_access_key: password,
    aws_session_token: token,
    region_name: firstText(settings, 'region'),
    endpoint_url: firstText(settings, 'endpointUrl') ?? variable('AWS_ENDPOINT_URL_S3') ?? variable('AWS_ENDPOINT_URL'),
  };
  return { ...own, ...credentials };
}

export const files: DltSource = {
  name: 'files',
  options: [],
  describe: async ({ source }, stream) => ({ from: shownAddress(addressOf(uriOf(source.written), stream)) }),
  async prepare(context, connection) {
    const uri = uriOf(connection.settings);
    const isRemote = REMOTE.test(uri);
    const isOnS3 = /^s3:/i.test(uri);
    reportOtherKeys(context, connection, [...KEYS, ...(isRemote ? ['credentials'] : []), ...(isOnS3 ? S3_KEYS : [])]);
    if (!isOnS3 && connection.secret !== undefined)
      context.report('source.connection.secretRef', "Give it under connection.credentials, by dlt's name for it.");
    return {
      settings: { credentials: isRemote ? await credentialsOf(context, connection, uri) : {} },
      async forStream(stream) {
        const address = addressOf(uri, stream);
        return {
          ...(isRemote ? { searches: searchesAt(address) } : await localSearch(context, address)),
          shown: shownAddress(addressOf(uriOf(context.source.written), stream)),
          isShared: context.streams.length > 1 && address === uri,
        };
      },
    };
  },
};
