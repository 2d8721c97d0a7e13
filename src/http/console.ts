// The console's files. They hold no data, so they need no token.
import { readFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { asWritten, tagged } from './responses.js';

/** In the command's bundle this is a path, beside which the build has put the console. */
const FOLDER = join(dirname(import.meta.url), 'web');

/** The page may load nothing from elsewhere, run no text as a script, and stand in no frame. */
const POLICY = [
  "default-src 'none'",
  ...['script', 'style', 'img', 'connect'].map((kind) => `${kind}-src 'self'`),
  ...['base-uri', 'frame-ancestors', 'form-action'].map((directive) => `${directive} 'none'`),
  "require-trusted-types-for 'script'",
].join('; ');

const FILES = [
  { name: 'index.html', type: 'text/html', paths: ['/', '/lineage', '/access', '/products/*'] },
  { name: 'console.js', type: 'text/javascript', paths: ['/console.js'] },
  { name: 'console.css', type: 'text/css', paths: ['/console.css'] },
  { name: 'icon.svg', type: 'image/svg+xml', paths: ['/icon.svg'] },
];

export function readConsole(): Promise<{ readonly paths: string[]; answer(request: Request): Response }[]> {
  return Promise.all(
    FILES.map(async ({ name, type, paths }) => {
      const written = asWritten(await readFile(join(FOLDER, name), 'utf8'));
      const headers = {
        'content-type': `${type}; charset=utf-8`,
        'content-security-policy': POLICY,
        'referrer-policy': 'same-origin',
      };
      return { paths, answer: (request: Request) => tagged(request, written, headers) };
    }),
  );
}
