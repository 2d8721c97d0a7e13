// Where a product's data may be, and where it is.
import type { Stated } from '../../model/document.js';
import type { Sovereignty } from '../../model/product.js';
import type { Placement } from '../../model/server.js';
import type { Entry } from '../entry.js';
import { buildEntries, taskEntries } from './builds.js';
import { readAdmission } from './terms.js';

export function readSovereignty(sovereignty: Entry): Sovereignty | undefined {
  if (!sovereignty.isMapping) return undefined;
  const residency = sovereignty.get('dataResidency');
  const written = sovereignty.get('enforcementMode').text();
  const unstated = sovereignty.get('validationRequired').flag() === false ? 'advisory' : 'strict';
  return {
    mode: written === 'audit' || written === 'advisory' ? written : unstated,
    jurisdiction: sovereignty.get('jurisdiction').text(),
    regions: readAdmission(sovereignty, 'Regions'),
    staysInside: residency.flag(),
    allowsTransfer: sovereignty.get('crossBorderTransfer').flag() ?? false,
    transferMechanisms: sovereignty.get('transferMechanisms').texts(),
    pinnedTo: residency.get('region').text(),
    prohibited: residency.get('prohibitTransferTo').texts(),
    at: sovereignty.at,
  };
}

export function readPlacements(root: Entry): Placement[] {
  const exposes = root.get('exposes').items();
  const environments = root.get('environments');
  const idOf = (expose: Entry): string => expose.get('exposeId').text() ?? '';
  const overridden = environments.keys().flatMap((name) =>
    environments
      .dig(name, 'exposes')
      .items()
      .flatMap((override) => {
        const base = exposes.find((expose) => idOf(expose) === idOf(override));
        return bindingPlacement(`${idOf(override)} in ${name}`, override.get('binding'), base?.get('binding'));
      }),
  );
  return [
    ...exposes.flatMap((expose) => bindingPlacement(idOf(expose), expose.get('binding'))),
    ...overridden,
    ...buildEntries(root).flatMap((build) =>
      workPlacement(`the build ${build.get('id').text() ?? ''}`, build.dig('execution', 'runtime')),
    ),
    ...taskEntries(root).flatMap(({ tasks }) =>
      tasks.flatMap((task) => workPlacement(`the task ${task.get('taskId').text() ?? ''}`, task.get('params'))),
    ),
  ];
}

function regionsOf(location: Entry | undefined): Stated[] {
  return ['region', 'zone'].flatMap((key) => location?.get(key).stated() ?? []);
}

/** An environment's binding keeps the region of the expose's own, unless it states one or moves to another platform. */
function bindingPlacement(label: string, binding: Entry, base?: Entry): Placement[] {
  if (!binding.isMapping) return [];
  const platform = binding.get('platform').text() ?? base?.get('platform').text();
  const own = regionsOf(binding.get('location'));
  const inherited = platform === base?.get('platform').text() ? regionsOf(base?.get('location')) : [];
  const lakeFormation = binding.dig('governance', 'lakeFormation');
  const pickers = (holder: Entry, keys: readonly string[]): Stated[] =>
    keys.flatMap((key) =>
      holder.get(key).exists && holder.get(key).flag() !== false ? [{ value: key, at: holder.get(key).at }] : [],
    );
  const columnPickers = [
    ...lakeFormation
      .get('grants')
      .items()
      .map((grant) => pickers(grant, ['columns', 'excludedColumns'])),
    pickers(lakeFormation.get('rowFilter'), ['columnNames', 'excludedColumnNames', 'allColumns']),
  ];
  const { at } = binding.get('location');
  return [
    {
      label,
      platform,
      regions: own.length > 0 ? own : inherited.map(({ value }) => ({ value, at })),
      columnPickers,
      at,
    },
  ];
}

/** Work has a place only where the contract names one. */
function workPlacement(label: string, holder: Entry): Placement[] {
  const regions = regionsOf(holder);
  return regions.length === 0 ? [] : [{ label, platform: undefined, regions, columnPickers: [], at: holder.at }];
}
