import type { Shelf } from '../../../api/shelf.js';
import type { FileTarget, Sink, SinkContext } from '../../../api/sink.js';

export function openFilesSink(target: FileTarget & { readonly shelf: Shelf }, context: SinkContext): Sink {
  throw new TypeError(`${target.location} ${context.label}`);
}
