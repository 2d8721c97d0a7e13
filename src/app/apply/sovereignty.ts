// Sovereignty at run time, where variables and the environment have said where data really goes.
import { isOnS3 } from '../../core/model/address.js';
import type { Contract } from '../../core/model/contract.js';
import { findRegion } from '../../core/policy/regions.js';
import { limitsPlace, objectionTo, statedRegion } from '../../core/policy/sovereignty.js';
import { regionOfAws } from '../status/regions.js';
import { acquiringOf, type Cleared } from './job.js';

interface Place {
  readonly what: string;
  readonly region: string | undefined;
  readonly platform?: string | undefined;
  /** Whether it must state a region, since it is not this machine. */
  readonly isRemote: boolean;
}

function placesOf(job: Cleared): Place[] {
  const { recipe, destinations } = job;
  const { variables } = job.services;
  const acquiring = acquiringOf(recipe);
  const ofAws = regionOfAws(variables);
  const outputs = [...destinations.values()].flatMap(({ dataset, label, isLocal, location = '' }): Place[] => {
    const stated = dataset.binding && statedRegion(dataset.binding);
    const platform = dataset.binding?.type;
    const dlq = acquiring?.dlq.isEnabled ? (acquiring.dlq.location ?? '') : '';
    return [
      { what: label, region: stated ?? (isOnS3(location) ? ofAws : undefined), platform, isRemote: !isLocal },
      ...(isOnS3(dlq)
        ? [
            {
              what: `the DLQ at ${dlq}`,
              region: (isOnS3(location) && stated) || ofAws,
              platform: 'aws',
              isRemote: true,
            },
          ]
        : []),
    ];
  });
  return [
    ...outputs,
    { what: 'this machine, by FLUID_REGION', region: variables.FLUID_REGION || undefined, isRemote: false },
    { what: `the build ${recipe.id}`, region: recipe.region, isRemote: false },
    { what: 'the source', region: acquiring?.source.setting('region'), isRemote: false },
  ];
}

/** What a contract's sovereignty has against the places that a build takes data through. The contract may be one that it consumes. */
export function sovereigntyObjections(
  job: Cleared,
  { id, product: { sovereignty } }: Contract,
): { message: string; isStrict: boolean }[] {
  if (sovereignty === undefined || !limitsPlace(sovereignty)) return [];
  return placesOf(job).flatMap(({ what, region, platform, isRemote }) => {
    const objection =
      region === undefined
        ? undefined
        : objectionTo(findRegion(region, platform, job.project.config.regions), sovereignty);
    if (objection === undefined && (region !== undefined || !isRemote)) return [];
    const problem = objection ? `the region of ${what}, ${region}, ${objection.words}` : `${what} states no region`;
    return [{ message: `Under the sovereignty of ${id}, ${problem}.`, isStrict: sovereignty.mode === 'strict' }];
  });
}
