import { baseOf } from '../../core/catalog/naming.js';
import { FluidError } from '../../core/diagnostics/errors.js';
import { domainStarter } from '../../core/formats/domain-starter.js';
import type { ScaffoldedDomain } from '../../core/model/tables.js';
import type { Services } from '../services.js';

/** Each option has a flag of the same name on `fluid init --domain`. */
export interface DomainOptions {
  /** Where the domain's folder goes. By default, `contracts`, unless the working folder is called that. */
  readonly root?: string | undefined;
  /** The source system. By default, it is called as the domain is. */
  readonly system?: string | undefined;
  /** Replaces files that are there. */
  readonly force?: boolean | undefined;
}

/** Writes a domain's folder, which runs as it is. */
export async function initDomain(
  domain: string,
  options: DomainOptions,
  { files }: Services,
): Promise<ScaffoldedDomain> {
  const { system = domain, root = baseOf(files.beside('.', '.')) === 'contracts' ? '.' : 'contracts' } = options;
  const misfit = [domain, system].find((name) => !/^[a-z][a-z0-9]*([_-][a-z0-9]+)*$/.test(name));
  if (misfit !== undefined)
    throw new FluidError(
      'usage',
      `"${misfit}" cannot be part of a table's name. Use a-z, 0-9 and _, with a letter first.`,
    );
  const texts = [...domainStarter(domain, system)].map(
    ([path, text]) => [files.label(`${root}/${domain}/${path}`), text] as const,
  );
  for (const [file] of texts) {
    if (!options.force && (await files.kindOf(file)))
      throw new FluidError('usage', `${file} exists, so nothing was written. Replace it with --force.`);
  }
  for (const [file, text] of texts) await files.write(file, [text]);
  return { root: files.label(root), files: texts.map(([file]) => file) };
}
