import { mkdir, open } from 'node:fs/promises';
import { dirname } from 'node:path';
import { explainingFile } from '../../core/diagnostics/system-errors.js';

async function append(path: string, line: string): Promise<void> {
  await mkdir(dirname(path), { recursive: true });
  const file = await open(path, 'a+');
  try {
    const { size } = await file.stat();
    // A writer that died in mid-line must not spoil the next line too.
    const isTorn = size > 0 && (await file.read(Buffer.alloc(1), 0, 1, size - 1)).buffer.toString() !== '\n';
    await file.appendFile(`${isTorn ? '\n' : ''}${line}\n`);
  } finally {
    await file.close();
  }
}

export function appendLine(path: string, line: string, label: string): Promise<void> {
  return explainingFile('write', label, append(path, line));
}
