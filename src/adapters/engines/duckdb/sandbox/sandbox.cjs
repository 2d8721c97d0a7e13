// Starts the sandbox's process from source. The build puts a bundle of child.ts in this file's place.
// biome-ignore lint/style/noProcessEnv: the only way to keep esbuild from leaving a thread and a process behind.
process.env.ESBUILD_WORKER_THREADS = '0';
const [bundle] = require('esbuild').buildSync({
  entryPoints: [`${__dirname}/child.ts`],
  bundle: true,
  platform: 'node',
  external: ['@duckdb/node-bindings'],
  write: false,
}).outputFiles;
require('node:vm').compileFunction(bundle.text, ['require'], { filename: __filename })(require);
