// The parts that recur throughout ODCS.
import {
  any,
  closed,
  type Edition,
  each,
  either,
  flag,
  type Keys,
  list,
  type MappingShape,
  matching,
  named,
  number,
  open,
  type Shape,
  text,
  texts,
} from '../../schema/shape.js';

export const singleValue = either(text, number, flag, { is: 'null' });

export interface Parts extends Edition {
  /** A mapping that may have further keys in 3.0 alone. */
  section(keys: Keys, more?: Parameters<typeof closed>[1]): MappingShape;
  /** `id`, from 3.1 on. */
  readonly id: Keys;
  readonly definitions: Keys;
  readonly custom: Keys;
  /** Tags, links and custom properties. */
  readonly notes: Keys;
}

export function partsOf(edition: Edition): Parts {
  const section = edition.has('3.1.0') ? closed : open;
  const stableId = edition.has('3.2.0')
    ? matching('^[^\\s.#/\\\\@!%&^]+$', 'an id without spaces or any of . # / \\ @ ! % & ^')
    : matching('^[\\w-]+$', 'letters, digits, _ and -');
  const id = edition.keys('3.1.0', { id: stableId });
  const described = { ...id, ...edition.keys('3.1.0', { description: text }) };
  const property = edition.has('3.1.0') ? { 'property!': text, 'value!': any } : { property: text };
  const definitions = {
    authoritativeDefinitions: named('definitions', () => list(section({ ...described, ...each('url! type!') }))),
  };
  const custom = {
    customProperties: named('customProperties', () =>
      list(section({ ...described, ...property, ...edition.keys('3.2.0', { vendor: text }) })),
    ),
  };
  return { ...edition, section, id, definitions, custom, notes: { tags: texts, ...definitions, ...custom } };
}

/** What agents are told about a contract or an object. */
export function context({ notes }: Parts): Shape {
  const entries = (keys: string): Shape => list(closed({ ...each(`id ${keys}`), ...notes }));
  return named('context', () =>
    either(
      text,
      closed({
        instructions: text,
        verifiedStatements: entries('question! answer'),
        constraints: entries('constraint!'),
      }),
    ),
  );
}
