import { IMPORTERS } from '../../src/core/formats/import/importers.js';
import { writeDraft } from '../../src/core/formats/odcs/write-draft.js';
import { printYaml } from '../../src/core/formats/yaml/print.js';
import { checkFiles, outcomes } from './checking.js';
import { jsonLines } from './workspace.js';

/** A source, as text or as a JSON value, taken all the way to the text of a contract. */
export function imported(format, source) {
  const { draft, losses } = IMPORTERS[format](typeof source === 'string' ? source : JSON.stringify(source), 'source');
  const written = writeDraft(draft, 'imported');
  const lines = [...losses, ...written.losses].map(({ kind, subject, message }) => `${kind} ${subject}: ${message}`);
  const dataset = (name) => draft.datasets.find((each) => each.name === name);
  return {
    draft,
    dataset,
    columns: (name) => Object.fromEntries(dataset(name).columns.map((column) => [column.name, column])),
    contract: printYaml(written.document),
    losses: lines.join('\n'),
  };
}

/** The rules that do not pass when each dataset holds these rows. */
export async function broken({ contract }, rowsByDataset) {
  const entries = Object.entries(rowsByDataset);
  const files = Object.fromEntries(entries.map(([name, rows]) => [`${name}.jsonl`, jsonLines(...rows)]));
  return outcomes(await checkFiles(contract, files, { datasets: entries.map(([name]) => name) }));
}

/** The `FluidError` with which a source is refused, as `code message`. */
export function refusal(format, source) {
  try {
    imported(format, source);
  } catch (error) {
    if (error.name === 'FluidError' || error.name === 'InvalidContractError') return `${error.code} ${error.message}`;
    throw error;
  }
  return 'not refused';
}
