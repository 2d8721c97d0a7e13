// Documents made from a JSON Schema, so that a test reaches the keys that no public contract uses.
import { regExp } from './official.js';

const TEXTS = [
  ...[
    'a',
    'a.b',
    'schema/a/properties/b',
    'b.yaml#/schema/a',
    '1.2.3',
    'PT6H',
    '99.9%',
    'KEY_NAME',
    'product',
    'alias/key',
    'decimal(5,2)',
  ],
  ...[
    'env://A',
    'https://example.com/a',
    'sftp://example.com/a',
    'arn:aws:iam::1:role/a',
    'group:a',
    `sha256:${'a'.repeat(64)}`,
  ],
];
const FORMATS = {
  email: 'a@example.com',
  date: '2026-01-31',
  'date-time': '2026-01-31T09:00:00Z',
  uri: 'sftp://example.com/a',
};

export function instanceOf(root, { below, pick }) {
  const resolve = (schema) =>
    schema.$ref
      ? [
          schema,
          ...resolve(
            schema.$ref
              .split('/')
              .slice(1)
              .reduce((part, step) => part[step], root),
          ),
        ]
      : [schema];
  const holds = (condition, value) =>
    condition.anyOf?.some((each) => holds(each, value)) ??
    Object.entries(condition.properties ?? { '': {} }).every(
      ([key, wanted]) => key in value && (!wanted.const || wanted.const === value[key]) && !wanted.pattern,
    );

  function flatten(schema) {
    return resolve(schema).flatMap((part) => {
      const options = part.oneOf ?? part.anyOf;
      return [part, ...[...(part.allOf ?? []), ...(options ? [pick(options)] : [])].flatMap(flatten)];
    });
  }

  function fill(value, parts, depth) {
    const required = parts.flatMap((part) => part.required ?? []);
    for (const [key, schema] of parts.flatMap((part) => Object.entries(part.properties ?? {}))) {
      if (required.includes(key) || key in value || (depth < 9 && below(depth < 3 ? 5 : 2) === 0))
        value[key] = make(schema, depth + 1);
    }
    const others = parts.find((part) => typeof part.additionalProperties === 'object');
    if (others) value.any = make(others.additionalProperties, depth + 1);
    for (const part of parts.filter((each) => each.if)) {
      if (holds(part.if, value)) fill(value, flatten(part.then), depth);
    }
    return value;
  }

  function make(schema, depth) {
    const parts = flatten(schema);
    const all = Object.assign({}, ...parts);
    const type = Array.isArray(all.type) ? pick(all.type) : all.type;
    if (all.const ?? all.enum) return all.const ?? pick(all.enum);
    if (type === 'object' || all.properties) return fill({}, parts, depth);
    if (type === 'array')
      return Array.from({ length: all.minItems ?? 1 }, (_, index) =>
        all.items?.type === 'number' ? index : make(all.items ?? {}, depth),
      );
    if (type === 'integer' || type === 'number') return pick([all.minimum ?? 1, all.maximum ?? 1]);
    if (type === 'boolean') return below(2) === 0;
    if (type === 'null') return null;
    return FORMATS[all.format] ?? pick(TEXTS.filter((text) => regExp(all.pattern ?? '').test(text)));
  }

  return make(root, 0);
}
