import { execFileSync } from 'node:child_process';

/** Where two runs share a checkout, one building would take dist/ from under the other. */
export default function build() {
  if (process.env.FLUID_TEST_BUILT) return;
  execFileSync(process.execPath, ['scripts/build.mjs', '--types'], { stdio: 'inherit' });
}
