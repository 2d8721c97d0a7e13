import { PassThrough } from 'node:stream';
import { expect, test, vi } from 'vitest';
import { withProgress } from './progress.js';

function terminal(isInteractive) {
  const stream = Object.assign(new PassThrough(), { isTTY: isInteractive, columns: 80 });
  const shown = [];
  stream.on('data', (chunk) => shown.push(String(chunk)));
  return { stream, isInteractive, shown };
}

test('a long check on a terminal shows how far it is', async () => {
  const screen = terminal(true);
  await withProgress(screen, (onProgress) =>
    vi.waitUntil(() => {
      onProgress(0.42);
      return screen.shown.join('').includes('42%');
    }, 30_000),
  );
  expect(screen.shown.join('')).toContain('42%');
});

test('without a terminal, progress is not even asked for', async () => {
  expect(await withProgress(terminal(false), async (onProgress) => onProgress)).toBeUndefined();
});
