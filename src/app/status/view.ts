import type { RuntimeView } from '../../core/model/runtime-view.js';
import { viewOf } from '../../core/status/view/view.js';
import type { Services } from '../services.js';
import type { StateOptions } from '../state.js';
import { withPromoted } from './find.js';

export function view(target: string, options: StateOptions, services: Services): Promise<RuntimeView> {
  return withPromoted(target, options, services, (standing, snapshot) => viewOf(standing, snapshot, services.now()));
}
