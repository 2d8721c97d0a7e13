// The baseline file of `contract-tests`. It is the FLUID reference CLI's: JSON around the text of a Python tuple.
import { FluidError } from '../diagnostics/errors.js';
import type { SchemaOutline } from '../model/schema-outline.js';

const ESCAPES = new Map([
  ['n', '\n'],
  ['r', '\r'],
  ['t', '\t'],
]);

const quoted = (text: string): string =>
  `'${JSON.stringify(text)
    .slice(1, -1)
    .replace(/\\(.)|'/g, (token, escaped) => (escaped === '"' ? '"' : escaped ? token : "\\'"))}'`;
const tuple = (items: readonly string[]): string => `(${items.join(', ')}${items.length === 1 ? ',' : ''})`;

export function writeBaseline(outline: SchemaOutline): string {
  const datasets = outline.map(({ name, columns }) =>
    tuple([
      quoted(name),
      tuple(
        columns.map((column) =>
          tuple([quoted(column.name), quoted(column.type), column.isNullable ? 'True' : 'False']),
        ),
      ),
    ]),
  );
  return `${JSON.stringify({ signature: tuple(datasets) }, null, 2)}\n`;
}

function unquoted(literal: string): string {
  return literal
    .slice(1, -1)
    .replace(/\\(?:x(\w\w)|u(\w{4})|U(\w{8})|(.))/g, (_, byte, short, long, letter) =>
      letter === undefined
        ? String.fromCodePoint(Number.parseInt(byte ?? short ?? long, 16))
        : (ESCAPES.get(letter) ?? letter),
    );
}

/** The tuple is respelt as JSON, and never run. */
function parseSignature(text: string): unknown {
  const signature: unknown = JSON.parse(text).signature;
  const spellings = new Map([
    ['(', '['],
    [')', ']'],
    ['True', 'true'],
    ['False', 'false'],
    ['None', '""'],
  ]);
  const json = String(signature).replace(
    /'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|,\s*(?=\))|[()]|True|False|None/g,
    (token) => (/^['"]/.test(token) ? JSON.stringify(unquoted(token)) : (spellings.get(token) ?? '')),
  );
  return JSON.parse(json);
}

export function readBaseline(text: string, file: string): SchemaOutline {
  const list = (value: unknown): unknown[] => {
    if (Array.isArray(value)) return value;
    throw new TypeError('A tuple was expected.');
  };
  try {
    return list(parseSignature(text)).map((dataset) => {
      const [name, columns] = list(dataset);
      const read = list(columns)
        .map(list)
        .map(([column, type, isNullable]) => ({
          name: String(column),
          type: String(type),
          isNullable: isNullable === true,
        }));
      return { name: String(name), columns: read };
    });
  } catch (cause) {
    throw new FluidError('unreadable-file', `${file} is not a baseline. Write one with --write-baseline.`, { cause });
  }
}
