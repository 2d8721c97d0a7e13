// Holds the built declarations of the public API against the reports in etc/. With --update it rewrites those.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Extractor, ExtractorConfig } from '@microsoft/api-extractor';

const root = fileURLToPath(new URL('..', import.meta.url));
const isUpdate = process.argv.includes('--update');
const drafts = mkdtempSync(join(tmpdir(), 'api-report-'));

/** Shorthands within other types. The report shows them, and nobody has a use for their names. */
const UNNAMED = /The symbol "(FAULTS|COMMIT_FORMAT|DatasetRequest|AwsAddress|Unary|Binary|OverList)"/;

function passOverUnnamed(message) {
  if (message.messageId === 'ae-forgotten-export' && UNNAMED.test(message.text)) message.logLevel = 'none';
}

/** `isWhole` is for an entry that must export every type that it names. */
function holds(name, { isWhole }) {
  const entry = join(root, 'dist/types', name, 'index.d.ts');
  const config = ExtractorConfig.prepare({
    packageJsonFullPath: join(root, 'package.json'),
    configObjectFullPath: undefined,
    configObject: {
      projectFolder: root,
      mainEntryPointFilePath: entry,
      newlineKind: 'lf',
      compiler: {
        overrideTsconfig: {
          compilerOptions: { target: 'es2023', module: 'nodenext', types: ['node'], strict: true, skipLibCheck: true },
          files: [entry],
        },
      },
      apiReport: {
        enabled: true,
        reportFileName: name,
        reportFolder: join(root, 'etc'),
        reportTempFolder: drafts,
        includeForgottenExports: isWhole,
      },
      messages: {
        compilerMessageReporting: { default: { logLevel: 'error' } },
        extractorMessageReporting: {
          default: { logLevel: 'error' },
          'ae-forgotten-export': { logLevel: isWhole ? 'error' : 'none' },
          'ae-missing-release-tag': { logLevel: 'none' },
          'ae-undocumented': { logLevel: 'none' },
        },
      },
    },
  });
  return Extractor.invoke(config, {
    localBuild: isUpdate,
    printApiReportDiff: !isUpdate,
    messageCallback: passOverUnnamed,
  }).succeeded;
}

const results = [holds('api', { isWhole: true }), holds('conformance', { isWhole: false })];
rmSync(drafts, { recursive: true });
if (results.includes(false)) {
  console.error(
    'If this change of the API is planned, see docs/api.md for its version, and run: npm run api -- --update',
  );
  process.exitCode = 1;
}
