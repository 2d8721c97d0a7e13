// Objects that are written in parts. A store keeps the parts of an unfinished upload, unlisted, until it is aborted.
import { asFinding } from '../../../core/diagnostics/errors.js';
import { severalAtOnce } from '../../../core/model/several.js';
import { type Answer, type Ask, type Refusal, type S3Client, served } from './client.js';
import type { ObjectName } from './endpoint.js';

const PARTS_AT_ONCE = 4;
const MAX_PARTS = 10_000;

type Headers = Readonly<Record<string, string>>;

export interface Clients {
  readonly client: S3Client;
  /** Works on for a moment after an interruption, so that what was begun can be taken away. */
  readonly tidier: S3Client;
}

export interface Upload {
  readonly object: ObjectName;
  readonly id: string;
}

export interface Parts {
  readonly size: number;
  readonly partBytes: number;
  /** The body or the source of a part, up to and without `end`. */
  part(start: number, end: number): Promise<Pick<Ask, 'body' | 'headers'>>;
}

/** What cannot be aborted is left to the bucket's lifecycle rule. */
export async function abortUploads({ tidier }: Clients, uploads: readonly Upload[]): Promise<void> {
  await severalAtOnce(uploads, PARTS_AT_ONCE, ({ object, id }) =>
    tidier.call(object, { method: 'DELETE', query: { uploadId: id } }),
  ).catch(() => undefined);
}

/** The first thousand unfinished uploads whose keys start with this one. Without the right to list them, none. */
export async function listUploads({ tidier }: Clients, { key: prefix, ...bucket }: ObjectName): Promise<Upload[]> {
  const reply = await tidier.call({ ...bucket, key: '' }, { query: { uploads: '', prefix } }).catch(asFinding);
  if (!('texts' in reply)) return [];
  const ids = reply.texts('ListMultipartUploadsResult/Upload/UploadId');
  return reply
    .texts('ListMultipartUploadsResult/Upload/Key')
    .map((key, index) => ({ object: { ...bucket, key }, id: ids[index] ?? '' }));
}

const escapeXml = (text: string): string => text.replace(/[&<>]/g, (sign) => `&#${sign.charCodeAt(0)};`);

/** Readers see the object whole or not at all. `condition` is judged at the end; a refusal there is given, not thrown. */
export async function writeInParts(
  clients: Clients,
  object: ObjectName,
  { size, partBytes, part }: Parts,
  { headers, condition }: { readonly headers: Headers; readonly condition: Headers },
): Promise<Answer | Refusal> {
  const { client } = clients;
  const strange = (what: string): Error => client.failed(`${object.root}${object.key}`, `its reply ${what}.`, 'write');
  const begun = served(await client.call(object, { method: 'POST', query: { uploads: '' }, headers }));
  const [uploadId] = begun.texts('InitiateMultipartUploadResult/UploadId');
  if (!uploadId) throw strange('names no upload');

  let isComplete = false;
  try {
    const step = Math.max(partBytes, Math.ceil(size / MAX_PARTS));
    const starts = Array.from({ length: Math.ceil(size / step) }, (_, index) => index * step);
    const parts = await severalAtOnce(starts, PARTS_AT_ONCE, async (start, index) => {
      const query = { partNumber: `${index + 1}`, uploadId };
      const content = await part(start, Math.min(size, start + step));
      const reply = served(await client.call(object, { method: 'PUT', query, ...content }));
      const tag = reply.texts('CopyPartResult/ETag')[0] ?? reply.headers.etag;
      if (!tag) throw strange('to a part has no ETag');
      return `<Part><PartNumber>${query.partNumber}</PartNumber><ETag>${escapeXml(tag)}</ETag></Part>`;
    });
    const body = Buffer.from(`<CompleteMultipartUpload>${parts.join('')}</CompleteMultipartUpload>`);
    const reply = await client.call(object, { method: 'POST', query: { uploadId }, headers: condition, body });
    if ('error' in reply) return reply;
    if (reply.texts('CompleteMultipartUploadResult').length === 0) throw strange('does not confirm the upload');
    isComplete = true;
    return reply;
  } finally {
    if (!isComplete) await abortUploads(clients, [{ object, id: uploadId }]);
  }
}
