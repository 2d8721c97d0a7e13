// A shape as JSON Schema 2020-12.
import type { Mapping } from '../../model/document.js';
import type { Case, Demands, MappingShape, Shape } from './shape.js';

/** Named shapes go into `definitions`, each under `prefix` and its name. */
export function toJsonSchema(root: Shape, definitions: Mapping, prefix = ''): Mapping {
  function print(shape: Shape): Mapping {
    switch (shape.is) {
      case 'any':
        return {};
      case 'flag':
        return { type: 'boolean' };
      case 'null':
        return { type: 'null' };
      case 'text': {
        // A URI may hold variables, which the format does not allow.
        const format =
          shape.format === 'uri' ? { anyOf: [{ format: 'uri' }, { pattern: '\\{' }] } : { format: shape.format };
        return {
          type: 'string',
          description: shape.meaning,
          pattern: shape.pattern,
          examples: shape.examples,
          ...format,
        };
      }
      case 'choice':
        return { enum: shape.values };
      case 'number':
        return {
          type: shape.isWhole ? 'integer' : 'number',
          minimum: shape.min,
          maximum: shape.max,
          exclusiveMinimum: shape.above,
        };
      case 'list':
        return {
          type: 'array',
          items: print(shape.item),
          minItems: shape.min,
          maxItems: shape.max,
          uniqueItems: shape.isSet,
        };
      case 'mapping':
        return printMapping(shape);
      case 'either':
        return { anyOf: shape.options.map(print) };
      case 'unofficial':
        return { ...print(shape.shape), description: shape.warning };
      case 'named': {
        const name = prefix + shape.name;
        if (!(name in definitions)) {
          definitions[name] = {};
          definitions[name] = print(shape.shape());
        }
        return { $ref: `#/$defs/${name}` };
      }
    }
  }

  function printDemands({ keys, required, atLeastOneOf, exactlyOneOf, forbidden = [] }: Demands): Mapping {
    const requiring = (key: string): Mapping => ({ required: [key] });
    return {
      properties: Object.fromEntries([
        ...[...keys].map(([key, shape]) => [key, print(shape)]),
        ...forbidden.map((key) => [key, false]),
      ]),
      required: required.length > 0 ? required : undefined,
      anyOf: atLeastOneOf?.map(requiring),
      oneOf: exactlyOneOf?.map(requiring),
    };
  }

  function printCase(each: Case): Mapping {
    const condition = {
      properties: { [each.key]: each.holds ? print(each.holds) : false },
      required: each.orAbsent ? undefined : [each.key],
    };
    // biome-ignore lint/suspicious/noThenProperty: it is a keyword of JSON Schema
    return { if: condition, then: printDemands(each) };
  }

  function printMapping(shape: MappingShape): Mapping {
    const { cases = [], others } = shape;
    // In a list, such a mapping must be a named shape: Ajv otherwise carries one item's keys over to the next.
    const addsKeys = cases.some(({ keys }) => [...keys.keys()].some((key) => !shape.keys.has(key)));
    return {
      type: 'object',
      ...printDemands(shape),
      propertyNames: shape.names && print(shape.names),
      minProperties: shape.needsKeys ? 1 : undefined,
      allOf: cases.length > 0 ? cases.map(printCase) : undefined,
      [addsKeys ? 'unevaluatedProperties' : 'additionalProperties']:
        others?.is === 'any' ? undefined : (others && print(others)) || false,
    };
  }

  return print(root);
}
