// Writes docs/findings.md from the rules. With --check it only says whether that page is up to date.
import { readFileSync, writeFileSync } from 'node:fs';
import { FINDING_KINDS } from '../dist/index.js';

const page = new URL('../docs/findings.md', import.meta.url);
const rows = [...FINDING_KINDS].map(([code, { severity, summary }]) => `| \`${code}\` | ${severity} | ${summary} |`);
const text = `# Findings

Every code that [\`fluid validate\`](validate.md) and [\`fluid registry check\`](repository.md#checking-the-repository) give, and what
holds in a contract that does not get it. Codes do not change between releases. From \`layer-mismatch\` on, \`lint\` in \`fluid.config.yaml\` can set another severity.

\`npm run docs\` writes this page from the rules.

| Code | Severity | What must hold |
|---|---|---|
${rows.join('\n')}
`;

if (!process.argv.includes('--check')) writeFileSync(page, text);
else if (readFileSync(page, 'utf8') !== text) throw new Error('docs/findings.md is out of date. Run npm run docs.');
