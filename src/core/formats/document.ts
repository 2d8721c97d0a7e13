import { type Document, isAlias, isMap, isNode, isScalar, isSeq, LineCounter, parseDocument, visit } from 'yaml';
import { InvalidContractError } from '../diagnostics/errors.js';
import type { Finding } from '../diagnostics/finding.js';
import type { Pointer, Position } from '../diagnostics/position.js';
import type { ContractSource } from '../model/contract.js';

const MAX_ALIAS_EXPANSION = 10_000;

/** An unquoted number or boolean with its spelling: `01234` and `1.10` may be meant as text. */
export class Spelled {
  readonly value: number | boolean;
  readonly spelling: string;

  constructor(value: number | boolean, spelling: string) {
    this.value = value;
    this.spelling = spelling;
  }
}

/** Parses YAML 1.2, and so JSON, into plain values and a way back to their lines. */
export function parseContractText(text: string, file: string): { root: unknown; source: ContractSource } {
  const lines = new LineCounter();
  const document = parseDocument(text.replace(/\r(?!\n)/g, '\n'), {
    lineCounter: lines,
    merge: true,
    prettyErrors: false,
    schema: 'core',
  });
  const positionAt = (offset: number): Position => {
    const { line, col } = lines.linePos(offset);
    return { file, line: Math.max(line, 1), column: Math.max(col, 1) };
  };
  const syntax = (offset: number, message: string): Finding => ({
    code: 'syntax',
    severity: 'error',
    message,
    ...positionAt(offset),
  });

  if (document.errors.length > 0) {
    const explain = (code: string, message: string): string =>
      code === 'MULTIPLE_DOCS' ? 'A second YAML document starts here. Keep one contract in a file.' : message;
    throw new InvalidContractError(
      document.errors.slice(0, 20).map(({ pos, code, message }) => syntax(pos[0], explain(code, message))),
    );
  }
  try {
    keepSpellings(document);
    const root: unknown = document.toJS({ maxAliasCount: MAX_ALIAS_EXPANSION });
    return { root, source: { file, text, locate: (pointer) => positionAt(offsetOf(document, pointer)) } };
  } catch (error) {
    // An alias without an anchor, an alias bomb, a merge of something that is no mapping.
    throw new InvalidContractError([syntax(0, error instanceof Error ? error.message : String(error))]);
  }
}

function keepSpellings(document: Document): void {
  visit(document, {
    Scalar(role, scalar) {
      const { value, source } = scalar;
      if (role !== 'key' && (typeof value === 'number' || typeof value === 'boolean')) {
        scalar.value = new Spelled(value, source ?? String(value));
      }
    },
  });
}

/** Where the element starts, or its nearest ancestor that is written out. */
function offsetOf(document: Document, pointer: Pointer): number {
  let node: unknown = document.contents;
  let offset = 0;
  for (const step of pointer) {
    if (isAlias(node)) node = node.resolve(document);
    const pair = isMap(node) ? node.items.find(({ key }) => isScalar(key) && key.value === step) : undefined;
    node = isSeq(node) ? node.items[Number(step)] : pair?.value;
    const start = pair?.key ?? node;
    if (!isNode(start)) break;
    offset = start.range?.[0] ?? offset;
  }
  return offset;
}
