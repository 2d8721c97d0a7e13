import { open, stat } from 'node:fs/promises';

async function readAt(path: string, position: number, length: number): Promise<Buffer> {
  const file = await open(path);
  try {
    const { buffer, bytesRead } = await file.read(Buffer.allocUnsafe(length), 0, length, position);
    return buffer.subarray(0, bytesRead);
  } finally {
    await file.close();
  }
}

export function readStart(path: string, length: number): Promise<Buffer> {
  return readAt(path, 0, length);
}

export async function readEnd(path: string, length: number): Promise<Buffer> {
  return readAt(path, Math.max(0, (await stat(path)).size - length), length);
}
