// Preloaded, it ends a timer of one hour on SIGUSR2, so that a test says when `--timeout 1h` has run out.
const { setTimeout: original } = globalThis;
globalThis.setTimeout = (callback, delay, ...rest) => {
  if (delay === 3_600_000) process.once('SIGUSR2', () => callback(...rest));
  return original(callback, delay, ...rest);
};
