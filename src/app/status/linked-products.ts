// A link may call a product by its table's name. Status knows only ids, so a promotion keeps what each name meant.
import { asFinding } from '../../core/diagnostics/errors.js';
import type { Contract } from '../../core/model/contract.js';
import type { Input } from '../../core/model/product.js';
import type { Promotion } from '../../core/model/promotion.js';
import { keepingLookups } from '../check/soundness.js';
import { readLeniently } from '../index-tree.js';
import { settingsFinder } from '../load-settings.js';
import { suppliersAround } from '../registry/suppliers.js';
import type { Services } from '../services.js';

const spelled = ({ product, link }: Input): string => [link?.schema, product.value].filter(Boolean).join('.');

export async function findLinkedProducts(contract: Contract, services: Services): Promise<Promotion['linked']> {
  const suppliers = suppliersAround(contract, keepingLookups(services));
  const ids: [string, string][] = [];
  for (const input of contract.product.inputs) {
    const found =
      input.link && (await suppliers.only(input.product.value, input.link).catch((error) => void asFinding(error)));
    if (found === undefined) continue;
    const { file } = found;
    const text = await services.files.readText(file);
    const id = readLeniently(text, file, await settingsFinder(services.files)(file, text))?.id;
    if (id !== undefined && id !== input.product.value) ids.push([spelled(input), id]);
  }
  return ids.length > 0 ? Object.fromEntries(ids) : undefined;
}

export function withLinkedProducts(contract: Contract, linked: Promotion['linked']): Contract {
  if (linked === undefined) return contract;
  const ids = new Map(Object.entries(linked));
  const inputs = contract.product.inputs.map((input) => {
    const id = input.link && ids.get(spelled(input));
    return id === undefined ? input : { ...input, product: { ...input.product, value: id } };
  });
  return { ...contract, product: { ...contract.product, inputs } };
}
