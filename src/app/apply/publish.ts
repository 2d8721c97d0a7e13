import type { Draft } from '../../api/sink.js';
import { hasCode, interrupted } from '../../core/diagnostics/errors.js';
import { COMMIT_FORMAT, type Commit } from '../../core/model/commit.js';
import { OWN_DATA } from '../../core/model/history.js';
import { counted } from '../../core/model/wording.js';
import type { Landing } from './landing.js';

export function alertOnWriteFailure({ attempt: { journal }, destination }: Landing, error: unknown): void {
  if (
    hasCode(
      error,
      'unwritable-file',
      'write-failed',
      'write-conflict',
      'out-of-resources',
      'connection-failed',
      'access-denied',
    )
  )
    journal.alert('destination_write_failed', 'error', `${destination.label} could not be written: ${error.code}.`);
}

/** Publishes a draft under the lock, and then records it. A death between the two is mended by the next run. */
export async function publish(
  landing: Landing,
  draft: Pick<Draft, 'count' | 'prepare' | 'publish'>,
  content: Omit<Commit, 'format' | 'product' | 'expose' | 'run' | 'lockToken' | 'at'>,
  hasRows: boolean,
): Promise<void> {
  const { attempt, dataset, destination } = landing;
  const { journal, lock, state, key, services, signal } = attempt;
  const head = {
    format: COMMIT_FORMAT,
    product: key.product,
    expose: dataset.name,
    run: journal.id,
    lockToken: lock.token,
  } as const;
  const commit = { ...head, at: services.now().toISOString(), ...content };
  await draft.prepare?.();
  if (signal.aborted) throw interrupted();
  await lock.guard(() => draft.publish(commit));
  landing.holding = { exists: true, hasRows, commit };
  journal.adopt(commit);
  journal.outputs.set(dataset.name, {
    dataset,
    namespace: destination.namespace,
    name: destination.name,
    columns: commit.columns,
    kind: commit.kind,
  });
  journal.log('info', `Published ${counted(draft.count, 'row')} to ${destination.label}, as the commit ${commit.id}.`);
  await journal.save();
  await state.saveCommit(key, commit);
  const profile = journal.profiles.get(dataset.name);
  if (profile) await state.addProfile(key, { dataset: dataset.name, origin: OWN_DATA }, profile);
}
