import type { Sink, SinkContext } from '../../../api/sink.js';
import { openFolderSink } from './folder-sink.js';
import { openSingleFileSink } from './single-file-sink.js';
import type { Place } from './writing.js';

export function openFilesSink(target: Place, context: SinkContext): Sink {
  return (target.isFolder ? openFolderSink : openSingleFileSink)(target, context);
}
