import { join } from 'node:path';
import ts from 'typescript';
import { workspace } from './workspace.js';

/** What `tsc --strict` finds in these files, as `file:line message`. */
export function typeErrors(files) {
  const folder = workspace(files);
  const settings = { strict: true, noEmit: true, types: [], lib: ['lib.es5.d.ts'], skipLibCheck: true };
  const program = ts.createProgram(
    Object.keys(files).map((name) => join(folder, name)),
    settings,
  );
  return ts.getPreEmitDiagnostics(program).map(({ file, start, messageText }) => {
    const place =
      file && `${file.fileName.slice(folder.length + 1)}:${file.getLineAndCharacterOfPosition(start).line + 1}`;
    return `${place} ${ts.flattenDiagnosticMessageText(messageText, ' ')}`;
  });
}
