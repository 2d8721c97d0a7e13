// What the three semantic targets start from, and what they report alike.
import { FluidError } from '../../../diagnostics/errors.js';
import type { Contract, Dataset } from '../../../model/contract.js';
import { valueAt } from '../../../model/document.js';
import type { Meaning } from '../../../model/semantic-model.js';
import { hasVariable } from '../../../model/variable.js';
import type { Exporter, Loss } from '../../conversion.js';
import { readOffers } from '../../offers/read-offers.js';
import { exporter, type Ledger } from '../ledger.js';
import { figuresOf } from './figures.js';
import { type Aggregate, aggregatesOf, type Figure, inputsOf, type Join, type Table } from './parts.js';
import { joinsAmong, tableOf } from './tables.js';

export interface Outline {
  readonly contract: Contract;
  readonly ledger: Ledger;
  readonly tables: readonly Table[];
  readonly joins: readonly Join[];
  /**
   * The figures whose aggregates the target can say, with their parts: metrics first, then measures, then parts.
   * `obstacle` gives the sentence for one that it cannot.
   */
  figures(obstacle: (aggregate: Aggregate) => string | undefined): Figure[];
  /** Reports on an entity, dimension, measure or metric. */
  tell(kind: Loss['kind'], table: Table, name: string, message: string): void;
  /** Gives `given`, and reports it unless it is the element's own name. */
  renamed(table: Table, name: string, given: string): string;
}

const ROLES = ['metric', 'measure', 'part'] as const;

export function semanticExporter(write: (outline: Outline) => string): Exporter {
  return exporter('physical', (contract, ledger) => {
    const offers = readOffers(contract).filter(({ semantics: { entities, dimensions, measures, metrics } }) =>
      [entities, dimensions, measures, metrics].some(({ length }) => length > 0),
    );
    if (
      offers.every(
        ({ semantics: { dimensions, measures, metrics } }) => [...dimensions, ...measures, ...metrics].length === 0,
      )
    ) {
      const remedy = {
        fluid: 'Give an expose `semantics` with measures or dimensions',
        odcs: 'Give properties the `semanticType` measure or dimension, as ODCS 3.2 has it',
        lakelogic: 'LakeLogic has no keys for them: export it to fluid or odcs, and add them there',
      }[contract.format.name];
      throw new FluidError('usage', `The contract ${contract.id} has no semantics to export. ${remedy}.`);
    }
    const tables = offers.map((offer) => tableOf(offer, ledger));
    const joins = joinsAmong(tables);
    const named = figuresOf(tables, joins, ledger);
    const tell: Outline['tell'] = (kind, { offer }, name, message) => ledger.tell(kind, offer.dataset, name, message);
    for (const table of tables) settle(table, ledger);
    return write({
      ...{ contract, ledger, tables, joins, tell },
      figures(obstacle) {
        const kept = new Set<Figure>();
        for (const figure of named) {
          const reason = aggregatesOf(figure).map(obstacle).find(Boolean);
          if (reason) tell('dropped', figure.table, figure.name, reason);
          else kept.add(figure);
        }
        for (const figure of kept) for (const input of inputsOf(figure)) kept.add(input);
        return ROLES.flatMap((role) => [...kept].filter((figure) => figure.role === role));
      },
      renamed(table, name, given) {
        if (given.toLowerCase() !== name.toLowerCase())
          tell('approximated', table, name, `Its name became ${JSON.stringify(given)}.`);
        return given;
      },
    });
  });
}

function settle({ offer: { contract, dataset, semantics, access } }: Table, ledger: Ledger): void {
  ledger.keep(dataset, 'semantics', 'description');
  ledger.lose(
    'dropped',
    dataset,
    'policy',
    'is not carried: no reader, row, column or agent is restricted there, and nothing is masked',
  );
  if (Object.keys(access.use).length > 0)
    ledger.tell('dropped', dataset, 'agentPolicy', 'No agent is told the terms of use there, or held to them.');
  for (const { name, at } of semantics.metrics)
    if (valueAt(contract.source.document, [...at, 'owner'])) ledger.tell('dropped', dataset, name, 'Left out: owner.');
  for (const { name, classification } of [...semantics.dimensions, ...semantics.measures])
    if (classification) ledger.tell('dropped', dataset, name, `Its classification ${classification} is not carried.`);
}

/** Its business name and synonyms, each once. */
export function otherNames({ businessName, synonyms = [] }: Meaning = {}): string[] {
  return [...new Set([businessName ?? [], synonyms].flat())];
}

export const descriptionOf = ({ offer: { semantics, dataset } }: Table): string | undefined =>
  [...new Set([dataset.description, semantics.description])].filter(Boolean).join('\n\n') || undefined;

/** A table's database and schema, as far as its binding or the first server gives them without variables. */
export function placeOf({ binding }: Dataset, { servers }: Contract): { type: string; qualifiers: string[] } {
  const { type = '', address = {} } = binding ?? servers[0] ?? {};
  const path = [address.catalog ?? address.project ?? address.database, address.schema ?? address.dataset];
  const known = path.map((each) => (each && !hasVariable(each) ? each : undefined));
  return { type, qualifiers: known.slice(known.lastIndexOf(undefined) + 1).filter((each) => each !== undefined) };
}
