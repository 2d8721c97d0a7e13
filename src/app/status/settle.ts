// Brings incidents up to the status of a product and of all that stand on it, and tells of each change once.
import type { StateAddress } from '../../api/state.js';
import { asFinding } from '../../core/diagnostics/errors.js';
import { readBreachChannels } from '../../core/formats/offers/breach-channels.js';
import type { Incident } from '../../core/model/incident.js';
import { alertOf, nextIncident } from '../../core/status/incidents.js';
import type { Standing } from '../../core/status/standing.js';
import { statusOf } from '../../core/status/status.js';
import { sideWork } from '../apply/side-work.js';
import { createOutbox } from '../outbox.js';
import type { Services } from '../services.js';
import type { StateOptions } from '../state.js';
import { type Board, openBoard, type Snapshot } from './board.js';
import { tell } from './tell.js';

/** Each round follows a change that someone else made meanwhile, and who then settles too. */
const MOST_ROUNDS = 3;

function affectedBy(id: string, snapshot: Snapshot): Set<Standing> {
  const affected = new Set(snapshot.withId(id));
  for (const { contract } of affected) for (const consumer of snapshot.consumersOf(contract.id)) affected.add(consumer);
  return affected;
}

/** Whoever stores the change is the one to tell of it. */
async function announce(
  standing: Standing,
  incident: Incident,
  board: Board,
  said: string[],
  services: Services,
): Promise<void> {
  const { promotion, contract } = standing;
  const change = incident.changes.at(-1);
  const save = (next: Incident) => board.use(async (state) => state?.saveIncident(promotion, next));
  if (!(await save(incident)) || change === undefined || incident.untold.length === 0) return;
  const alert = alertOf(promotion, incident, change);
  const telling = {
    alert,
    outbox: createOutbox(alert, promotion.file, services),
    log: (line: string) => said.push(line),
  };
  const channels = readBreachChannels(contract, services.variables).filter(({ name }) =>
    incident.untold.includes(name),
  );
  const failures = await Promise.all(
    channels.map((channel) =>
      sideWork(`The alert that ${contract.id} is ${alert.status} did not reach ${channel.name}.`, () =>
        tell(channel, telling, services),
      ),
    ),
  );
  said.push(...failures.flat());
  const untold = channels.filter(({ kind }, at) => failures[at]?.length && kind !== 'custom').map(({ name }) => name);
  await save({ ...incident, version: incident.version + 1, untold });
}

/** Gives its warnings, and the lines of `log` channels. `pick` names the products whose status may have changed. */
export async function settleOn(
  board: Board,
  pick: (snapshot: Snapshot, now: Date) => Iterable<Standing>,
  services: Services,
): Promise<string[]> {
  const said: string[] = [];
  try {
    for (let round = 0; round < MOST_ROUNDS; round++) {
      const [snapshot, now] = [await board.read(), services.now()];
      const due = [...pick(snapshot, now)].flatMap((standing) => {
        const channels = readBreachChannels(standing.contract, services.variables);
        const incident = nextIncident(standing.incidents[0], statusOf(standing, snapshot, now), channels, now);
        return incident ? [{ standing, incident }] : [];
      });
      if (due.length === 0) break;
      for (const { standing, incident } of due) await announce(standing, incident, board, said, services);
    }
  } catch (error) {
    said.push(`Incidents were not brought up to date. ${asFinding(error).message}`);
  }
  return said;
}

/** It never fails the command that it follows. */
export async function settle(
  id: string,
  address: StateAddress,
  options: StateOptions,
  services: Services,
): Promise<{ readonly said: readonly string[]; readonly isPromoted: boolean }> {
  let isPromoted = false;
  const board = openBoard(address, options, services);
  function pick(snapshot: Snapshot): Set<Standing> {
    isPromoted = snapshot.withId(id).length > 0;
    return affectedBy(id, snapshot);
  }
  const said = await settleOn(board, pick, services).finally(() => board.close());
  return { said, isPromoted };
}
