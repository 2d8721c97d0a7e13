// An expose that lands through a plugin's sink.
import type { Draft, Sink, SinkAdapter, SinkBinding } from '../../api/sink.js';
import { FluidError } from '../../core/diagnostics/errors.js';
import type { Dataset } from '../../core/model/contract.js';
import type { Layout } from '../../core/model/recipe.js';
import { withoutSecrets } from '../../core/model/secrets.js';
import type { Server } from '../../core/model/server.js';
import { loginFor } from '../connect/login.js';
import { knownKindOf } from '../connect/server-kind.js';
import type { Destination } from './destination.js';
import type { Job } from './job.js';

/** A built-in sink is never displaced, since `check` and the gateway read what it writes and load no plugin. */
export function sinkAdapterFor({ plugins }: Pick<Job, 'plugins'>, binding: Server): SinkAdapter | undefined {
  const { format } = binding.settings;
  const known = knownKindOf(binding);
  const isOpen = known === 'files' ? format === 'delta_table' : [undefined, 'trino', 'athena'].includes(known);
  const names = isOpen ? [binding.setting('engine', 'as-written'), format, binding.type] : [];
  return names.map((name) => plugins.sinks.get(name ?? '')).find(Boolean);
}

function failure({ name }: SinkAdapter, cause: unknown): FluidError {
  if (cause instanceof FluidError) return cause;
  const why = withoutSecrets(cause instanceof Error ? cause.message : String(cause));
  return new FluidError('write-failed', `The sink ${name} failed: ${why}`, { cause });
}

/** What a plugin throws is a failure of the run, and no bug of ours. */
async function guarded<T>(adapter: SinkAdapter, work: () => T | Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    throw failure(adapter, error);
  }
}

function guardedSink(adapter: SinkAdapter, sink: Sink): Sink {
  const guardedDraft = (draft: Draft): Draft => ({
    count: draft.count,
    bytes: draft.bytes,
    merged: () => guarded(adapter, () => draft.merged()),
    prepare: () => guarded(adapter, () => draft.prepare?.()),
    publish: (commit) => guarded(adapter, () => draft.publish(commit)),
    discard: () => guarded(adapter, () => draft.discard()),
  });
  return {
    readsOnce: sink.readsOnce,
    recover: () => guarded(adapter, () => sink.recover?.()),
    inspect: () => guarded(adapter, () => sink.inspect()),
    held: (wanted) => guarded(adapter, () => sink.held(wanted)),
    stage: (change) => guarded(adapter, async () => guardedDraft(await sink.stage(change))),
    close: () => guarded(adapter, () => sink.close()),
  };
}

interface Bound {
  readonly dataset: Dataset;
  readonly server: Server;
  readonly layout: Layout;
  readonly sinkFormat: string | undefined;
}

export function pluginDestination(
  { contract, services }: Pick<Job, 'contract' | 'services'>,
  adapter: SinkAdapter,
  { dataset, server, layout, sinkFormat }: Bound,
): Destination {
  const binding: SinkBinding = {
    expose: dataset.name,
    platform: server.type,
    format: server.settings.format,
    sinkFormat,
    setting: (key) => server.setting(key),
    resolvePath: (written) => services.files.beside(contract.source.file, written),
  };
  let named: ReturnType<SinkAdapter['describe']>;
  try {
    named = adapter.describe(binding);
  } catch (error) {
    throw failure(adapter, error);
  }
  if (typeof named?.namespace !== 'string' || typeof named.name !== 'string')
    throw new FluidError('invalid-plugin', `The sink ${adapter.name} must describe a place as { namespace, name }.`);
  const [namespace, name] = [withoutSecrets(named.namespace), withoutSecrets(named.name)];
  const label = `${name} in ${namespace}`;
  const declared = dataset.columns.map(({ physicalName }) => physicalName);
  return {
    dataset,
    kind: 'plugin',
    label,
    namespace,
    name,
    isLocal: false,
    layout,
    connect: (bench, signal) =>
      guarded(adapter, async () => {
        const login = () => loginFor(server, 'SINK', signal, services);
        return guardedSink(
          adapter,
          await adapter.open({ ...binding, login }, { bench, label, declared, layout, signal }),
        );
      }),
  };
}
