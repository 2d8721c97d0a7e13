// The regions of a contract's datasets, as only a check or a load can know them: with variables resolved.
import { asFinding, FluidError } from '../../core/diagnostics/errors.js';
import { isOnS3 } from '../../core/model/address.js';
import type { Dataset } from '../../core/model/contract.js';
import type { Server } from '../../core/model/server.js';
import { firstSet, type Variables } from '../../core/model/variable.js';
import { findRegion, type Region } from '../../core/policy/regions.js';
import { statedRegion } from '../../core/policy/sovereignty.js';
import { knownKindOf, pathOn } from '../connect/server-kind.js';
import { createProjects } from '../project.js';
import type { Services } from '../services.js';

/** Of a bucket whose binding states none. */
export const regionOfAws = (variables: Variables): string | undefined =>
  firstSet(variables, 'DATACONTRACT_S3_REGION', 'AWS_REGION', 'AWS_DEFAULT_REGION');

function regionOn(server: Server, variables: Variables): string | undefined {
  try {
    const stated = statedRegion(server);
    return stated ?? (knownKindOf(server) === 'files' && isOnS3(pathOn(server)) ? regionOfAws(variables) : undefined);
  } catch (error) {
    asFinding(error);
    return undefined;
  }
}

/**
 * By the dataset's name. An unset variable or a faulty configuration leaves a region unknown, and is no reason to lose
 * the rest of the evidence.
 */
export async function resolveRegions(
  places: readonly (readonly [Dataset, Server | undefined])[],
  contractFile: string,
  { files, variables }: Services,
): Promise<Map<string, Region>> {
  const projects = createProjects(files);
  const regions = new Map<string, Region>();
  for (const [{ name }, server] of places) {
    const written = server && regionOn(server, variables);
    if (written === undefined) continue;
    const known = findRegion(written, server?.type, new Map());
    const project = known.country === undefined ? await projects.ofFile(contractFile).catch(asFinding) : undefined;
    const added = project instanceof FluidError ? undefined : project?.config.regions;
    regions.set(name, added ? findRegion(written, server?.type, added) : known);
  }
  return regions;
}
