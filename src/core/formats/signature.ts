import type { Dataset } from '../model/contract.js';
import { canonicalText, withoutSpellings } from '../model/document.js';
import { foldType, outlineColumns } from '../model/schema-outline.js';

/** What `schemaSignature` is the hash of: the columns' names, types and `required`, or else the OpenAPI document. */
export function signedText(dataset: Dataset, openapi: unknown): string | undefined {
  if (dataset.columns.length === 0) return openapi === undefined ? undefined : canonicalText(withoutSpellings(openapi));
  return canonicalText(
    outlineColumns(dataset).map(({ name, type, isNullable }) => ({
      name,
      required: !isNullable,
      type: foldType(type),
    })),
  );
}

export async function signatureOf(text: string): Promise<string> {
  const digest = await crypto.subtle.digest('SHA-256', new TextEncoder().encode(text));
  return `sha256:${Buffer.from(digest).toString('hex')}`;
}
