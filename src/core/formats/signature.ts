import type { Dataset } from '../model/contract.js';
import { canonicalText, withoutSpellings } from '../model/document.js';

/** What `schemaSignature` is the hash of: the columns' names, types and `required`, or else the OpenAPI document. */
export function signedText({ columns, rules }: Dataset, openapi: unknown): string | undefined {
  if (columns.length === 0) return openapi === undefined ? undefined : canonicalText(withoutSpellings(openapi));
  const required = new Set(rules.flatMap((rule) => (rule.demand.is === 'required' ? rule.columns : [])));
  return canonicalText(
    columns.map((column) => ({
      name: column.physicalName,
      required: required.has(column),
      type: (column.typeName ?? column.type.kind).replace(/\s/g, '').toLowerCase(),
    })),
  );
}

export async function signatureOf(text: string): Promise<string> {
  const digest = await crypto.subtle.digest('SHA-256', new TextEncoder().encode(text));
  return `sha256:${Buffer.from(digest).toString('hex')}`;
}
