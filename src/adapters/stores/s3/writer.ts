import { randomUUID } from 'node:crypto';
import { open } from 'node:fs/promises';
import { buffer } from 'node:stream/consumers';
import { FluidError, hasCode } from '../../../core/diagnostics/errors.js';
import { explainingFile } from '../../../core/diagnostics/system-errors.js';
import { severalAtOnce } from '../../../core/model/several.js';
import { type Answer, ATTEMPTS, type Refusal, served } from './client.js';
import { conditionProver } from './conditions.js';
import { escapeUrl, parseAddress } from './endpoint.js';
import { readObject } from './objects.js';
import { abortUploads, type Clients, listUploads, type Upload, writeInParts } from './uploads.js';

const PART_BYTES = 8 * 2 ** 20;
const DELETIONS_AT_ONCE = 8;

/** Marks each write. It tells two of the same bytes apart, and shows a writer whose reply was lost that it has won. */
const MARK = 'x-amz-meta-fluid-write';

interface Head {
  readonly size: number;
  readonly version: string;
  readonly tag: string;
  readonly mark: string;
}

type Headers = Readonly<Record<string, string>>;

/** Changes objects. Each request is one that can be repeated. */
export class S3Writer {
  readonly #clients: Clients;
  readonly #prove: ReturnType<typeof conditionProver>;

  constructor(clients: Clients) {
    this.#clients = clients;
    this.#prove = conditionProver(clients);
  }

  async head(address: string): Promise<Head | undefined> {
    const reply = await this.#clients.client.call(parseAddress(address), { method: 'HEAD' });
    if ('error' in reply && reply.status === 404) return undefined;
    const { etag: tag = '', [MARK]: mark = '', 'content-length': size } = served(reply).headers;
    return { size: Number(size), version: `${tag.replaceAll('"', '')}/${mark}`, tag, mark: String(mark) };
  }

  async create(address: string, body: Uint8Array): Promise<boolean> {
    const object = parseAddress(address);
    await this.#prove(object, 'whole');
    const mark = randomUUID();
    const headers = { [MARK]: mark, 'if-none-match': '*' };
    const reply = await this.#clients.client.call(object, { method: 'PUT', body, headers });
    if (!('error' in reply)) return true;
    if (reply.status !== 412) throw reply.error;
    return (await this.head(address))?.mark === mark;
  }

  async upload(local: string, address: string): Promise<void> {
    const object = parseAddress(address);
    const headers = { [MARK]: randomUUID() };
    const file = await explainingFile('read', local, open(local));
    async function part(start: number, end: number): Promise<{ body: Uint8Array }> {
      const body = Buffer.allocUnsafe(end - start);
      const { bytesRead } = await explainingFile('read', local, file.read(body, 0, body.length, start));
      if (bytesRead < body.length) throw new FluidError('unreadable-file', `${local} changed while it was read.`);
      return { body };
    }
    try {
      const { size } = await file.stat();
      const reply =
        size <= PART_BYTES
          ? await this.#clients.client.call(object, { method: 'PUT', headers, ...(await part(0, size)) })
          : await writeInParts(
              this.#clients,
              object,
              { size, partBytes: PART_BYTES, part },
              { headers, condition: {} },
            );
      if ('error' in reply && (reply.code !== 'NoSuchUpload' || (await this.head(address))?.mark !== headers[MARK]))
        throw reply.error;
    } finally {
      await file.close();
    }
  }

  /** The copy has the draft's mark and parts, and so its version on most stores. Any caller can tell that it is done. */
  async promote(draft: string, address: string, over: string | undefined): Promise<void> {
    let failure: unknown;
    // Whatever a failed copy said, the objects show whether it is done, overtaken or still to do.
    for (let attempt = 1; ; attempt++) {
      const [source, target] = await Promise.all([this.head(draft), this.head(address)]);
      if (source === undefined) return;
      if (source.mark && target?.mark === source.mark) break;
      if (target !== undefined && target.version !== over) return;
      if (attempt === ATTEMPTS) throw failure;
      const condition = target ? { 'if-match': target.tag } : { 'if-none-match': '*' };
      try {
        served(await this.#copy(draft, source, address, { [MARK]: source.mark || randomUUID() }, condition));
        break;
      } catch (error) {
        if (!hasCode(error, 'connection-failed')) throw error;
        failure = error;
      }
    }
    await this.remove([draft]);
  }

  async remove(addresses: readonly string[]): Promise<void> {
    const { tidier } = this.#clients;
    const objects = addresses.map(parseAddress);
    await severalAtOnce(objects, DELETIONS_AT_ONCE, async (object) => {
      const reply = await tidier.call(object, { method: 'DELETE' });
      if ('error' in reply && reply.status !== 404) throw reply.error;
    });
  }

  async abandon(folder: string, isSpent: (way: string) => boolean): Promise<void> {
    const name = parseAddress(`${folder}/`);
    const uploads = await listUploads(this.#clients, name);
    const isPicked = ({ object: { key } }: Upload): boolean =>
      key.startsWith(name.key) && isSpent(key.slice(name.key.length));
    await abortUploads(this.#clients, uploads.filter(isPicked));
  }

  /** Not by CopyObject, whose conditions few stores know and whose size is limited. */
  async #copy(
    draft: string,
    { size, tag }: Head,
    address: string,
    headers: Headers,
    condition: Headers,
  ): Promise<Answer | Refusal> {
    const { client } = this.#clients;
    const [from, to] = [parseAddress(draft), parseAddress(address)];
    await this.#prove(from, size <= PART_BYTES ? 'whole' : 'in parts');
    if (size <= PART_BYTES) {
      const object = await readObject(client, draft);
      if (object === undefined) throw client.failed(draft, 'it is gone.');
      const body = await buffer(object.bytes);
      return client.call(to, { method: 'PUT', body, headers: { ...headers, ...condition } });
    }
    const source = {
      'x-amz-copy-source': `/${from.bucket}/${from.key.split('/').map(escapeUrl).join('/')}`,
      'x-amz-copy-source-if-match': tag,
    };
    const part = async (start: number, end: number): Promise<{ headers: Headers }> => ({
      headers: { ...source, 'x-amz-copy-source-range': `bytes=${start}-${end - 1}` },
    });
    const earlier = (await listUploads(this.#clients, to)).filter(({ object }) => object.key === to.key);
    const parts = { size, partBytes: PART_BYTES, part };
    const reply = await writeInParts(this.#clients, to, parts, { headers, condition });
    // They were meant to replace what this copy has just replaced.
    if (!('error' in reply)) await abortUploads(this.#clients, earlier);
    return reply;
  }
}
