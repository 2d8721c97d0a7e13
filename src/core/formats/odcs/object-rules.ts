import type { Dataset } from '../../model/contract.js';
import type { Entry } from '../entry.js';
import type { RuleBook } from '../rule-book.js';
import { addColumnRules, addPrimaryKey } from './column-rules.js';
import type { Declaration } from './properties.js';
import { addQualityRules } from './quality.js';
import { addRelationships } from './relationships.js';

/** The rules of an ODCS object and of its properties. */
export function addObjectRules(
  object: Entry,
  dataset: Dataset,
  declarations: readonly Declaration[],
  book: RuleBook,
): void {
  const { columns } = dataset;
  for (const declaration of declarations) {
    addColumnRules(declaration, book);
    const { column, property } = declaration;
    if (property === undefined) continue;
    addQualityRules(property.get('quality'), { columns, column }, book);
    addRelationships(property.get('relationships'), { dataset, column }, book);
  }
  addPrimaryKey(declarations, book);
  addQualityRules(object.get('quality'), { columns }, book);
  addRelationships(object.get('relationships'), { dataset }, book);
}
