import { execFileSync } from 'node:child_process';

export default function build() {
  execFileSync(process.execPath, ['scripts/build.mjs', '--types'], { stdio: 'inherit' });
}
