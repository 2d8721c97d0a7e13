import type { SingleBar } from 'cli-progress';
import type { Terminal } from './host.js';

const QUIET_MILLISECONDS = 700;

/** Runs `work`, showing a bar on a terminal once it has taken long enough to need one. */
export async function withProgress<T>(
  terminal: Terminal,
  work: (onProgress?: (share: number) => void) => Promise<T>,
  doing = 'checking',
): Promise<T> {
  if (!terminal.isInteractive) return work();
  let bar: SingleBar | undefined;
  let isOver = false;
  const timer = setTimeout(async () => {
    const { default: bars } = await import('cli-progress');
    if (isOver) return;
    bar = new bars.SingleBar(
      {
        stream: terminal.stream,
        format: `${doing} {bar} {percentage}% {duration_formatted}`,
        clearOnComplete: true,
        linewrap: true,
      },
      bars.Presets.shades_classic,
    );
    bar.start(1, 0);
  }, QUIET_MILLISECONDS);
  try {
    return await work((share) => bar?.update(share));
  } finally {
    isOver = true;
    clearTimeout(timer);
    bar?.stop();
  }
}
