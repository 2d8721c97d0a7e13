// The image that a build may run.
import type { Tools } from '../../api/tools.js';
import { FluidError } from '../../core/diagnostics/errors.js';
import { isMapping } from '../../core/model/document.js';
import type { Json } from '../../core/model/recipe.js';
import type { Cleared } from './job.js';

export async function verifyImage(
  _job: Cleared,
  image: string,
  options: Json,
  _means: { readonly tools: Tools; warn(message: string): void },
): Promise<string> {
  if (isMapping(options) && options.image_signature)
    throw new FluidError('unsupported-source', `The signature of ${image} cannot be verified, so it is not run.`);
  return image;
}
