// Which files belong to which dataset, when a contract has several and the files come in one heap.
import type { DataFile, FoundFiles } from '../../api/files.js';
import { FluidError } from '../../core/diagnostics/errors.js';
import type { Dataset } from '../../core/model/contract.js';
import { formatOfPath } from '../../core/model/file-format.js';
import { listed } from '../../core/model/wording.js';

export interface Share extends FoundFiles {
  /** Whether the files are workbooks for several datasets, of which only the sheet of this one's name counts. */
  readonly needsOwnSheet?: boolean;
}

/** The words and numbers of a name, with a space before and after each. */
function words(text: string): string {
  return ` ${(text.toLowerCase().match(/\p{L}+|\p{N}+/gu) ?? []).join(' ')} `;
}

/** A file or folder called just what a dataset is called decides; else the nearest whose name holds one, as `raw_orders_1.csv` does. */
function ownerOf(file: DataFile, datasets: readonly Dataset[]): Dataset | undefined {
  const steps = file.label
    .replace(/\.\w+(\.gz)?$/, '')
    .split(/[\\/]/)
    .reverse()
    .map(words);
  const names = datasets.flatMap((dataset) =>
    [dataset.name, dataset.physicalName].map((name) => ({ dataset, name: words(name) })),
  );
  const exact = steps.flatMap((step) => names.filter(({ name }) => name === step))[0];
  if (exact) return exact.dataset;
  const fits =
    steps.map((step) => names.filter(({ name }) => step.includes(name))).find(({ length }) => length > 0) ?? [];
  const [longest] = fits.sort((a, b) => b.name.length - a.name.length);
  // `order_items` outranks `order`, but a name that holds two unrelated ones belongs to neither.
  return fits.every(({ dataset, name }) => dataset === longest?.dataset || longest?.name.includes(name))
    ? longest?.dataset
    : undefined;
}

/** The files that bear a dataset's name, for one that only supports the check. */
export function ownedBy(dataset: Dataset, all: readonly Dataset[], files: readonly DataFile[]): DataFile[] {
  return files.filter((file) => ownerOf(file, all) === dataset);
}

/**
 * A dataset's part of the files. A file that bears no dataset's name goes to the dataset when it is
 * the only one being checked. Otherwise it is an error if it was named, and is reported if it lay in a folder.
 */
export function shareOf(
  dataset: Dataset,
  all: readonly Dataset[],
  checked: readonly Dataset[],
  found: FoundFiles,
): Share {
  const isAlone = checked.every((each) => each === dataset);
  const owners = new Map(found.files.map((file) => [file, ownerOf(file, all)]));
  const supplied = new Set(owners.values());
  const ownerless = found.files.filter((file) => owners.get(file) === undefined);
  // A workbook is read only for a dataset that has no file of its own.
  const isShared = (file: DataFile): boolean =>
    !isAlone && formatOfPath(file.path) === 'xlsx' && checked.some((each) => !supplied.has(each));
  const hasOwn = supplied.has(dataset);
  const adopted = new Set(ownerless.filter((file) => (isAlone ? !hasOwn || file.isNamed : !hasOwn && isShared(file))));
  const left = ownerless.filter((file) => !adopted.has(file) && !isShared(file));

  const stray = left.find((file) => file.isNamed);
  const files = found.files.filter((file) => owners.get(file) === dataset || adopted.has(file));
  if (stray || files.length === 0) {
    const problem = stray
      ? `${stray.label} is named for none of the datasets ${listed(all.map(({ name }) => name))}.`
      : `No file is named for the dataset ${dataset.name} among ${listed(
          found.files.map(({ label }) => label),
          3,
        )}.`;
    throw new FluidError('ambiguous-input', `${problem} Pick a dataset with --dataset, or write {object} in the path.`);
  }
  return {
    files,
    skipped: [...found.skipped, ...left.map(({ label }) => label)],
    needsOwnSheet: !isAlone && adopted.size > 0,
  };
}
