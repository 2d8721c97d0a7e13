import type { ExtensionValidator } from '../api/plugin.js';
import { FluidError } from '../core/diagnostics/errors.js';
import type { Project } from './project.js';
import type { Services } from './services.js';

/** What a project's plugins register, by the key that each claims. */
export interface Registrations {
  readonly extensions: ReadonlyMap<string, { readonly plugin: string; readonly validate: ExtensionValidator }>;
}

export const NO_PLUGINS: Registrations = { extensions: new Map() };

const member = (holder: unknown, key: string): unknown =>
  typeof holder === 'object' && holder !== null ? Reflect.get(holder, key) : undefined;

/** Runs the project's plugins. Only a flag may lead here, never a contract. */
export async function loadPlugins(
  { file = '', config }: Project,
  { loadModule, files }: Services,
): Promise<Registrations> {
  const extensions = new Map<string, { plugin: string; validate: ExtensionValidator }>();
  for (const specifier of config.plugins) {
    const refuse = (problem: string, cause?: unknown): never => {
      throw new FluidError('invalid-plugin', `The plugin ${specifier} of ${files.label(file)} ${problem}`, { cause });
    };
    const loaded = await loadModule(specifier, file).catch((cause: unknown) =>
      refuse(`cannot be loaded: ${String(cause).split('\n')[0]}`, cause),
    );
    const plugin = member(member(loaded, 'default'), 'name');
    if (typeof plugin !== 'string') return refuse('needs a default export with a name.');
    for (const [key, validate] of Object.entries(member(member(loaded, 'default'), 'extensions') ?? {})) {
      if (typeof validate !== 'function') refuse(`has no function for the extension "${key}".`);
      if (extensions.has(key))
        refuse(`claims the extension "${key}", which ${extensions.get(key)?.plugin} has claimed.`);
      extensions.set(key, { plugin, validate });
    }
  }
  return { extensions };
}
