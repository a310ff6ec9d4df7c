// Compares the built declarations with toolmask.api.md, or with --update rewrites it. Types that the exports only refer
// to are listed too, since a change in them also breaks users.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Extractor, ExtractorConfig, ExtractorLogLevel } from '@microsoft/api-extractor';
import { CACHE, ROOT } from '../paths.js';

const packageJsonFullPath = join(ROOT, 'package.json');
const folder = join(CACHE, 'api');
const entry = join(folder, 'all.d.ts');

// One namespace for each entry point, so that one report covers them all and lists shared types once.
const exported: Record<string, { types?: string }> = JSON.parse(readFileSync(packageJsonFullPath, 'utf8')).exports;
const namespaces = Object.entries(exported).flatMap(([path, { types }]) => {
  const name = `toolmask${path.slice(1).replace(/\W/g, '_')}`;
  return types ? `import * as ${name} from '../../${types.replace('.d.ts', '.js')}';\nexport { ${name} };\n` : [];
});
mkdirSync(folder, { recursive: true });
writeFileSync(entry, namespaces.join(''));

const config = ExtractorConfig.prepare({
  packageJsonFullPath,
  configObjectFullPath: undefined,
  configObject: {
    projectFolder: ROOT,
    mainEntryPointFilePath: entry,
    newlineKind: 'lf',
    compiler: {
      overrideTsconfig: {
        files: [entry],
        compilerOptions: { strict: true, target: 'ESNext', module: 'ESNext', moduleResolution: 'Bundler', types: [] },
      },
      skipLibCheck: true,
    },
    apiReport: { enabled: true, reportFolder: ROOT, reportTempFolder: folder, includeForgottenExports: true },
    messages: {
      compilerMessageReporting: { default: { logLevel: ExtractorLogLevel.Error } },
      extractorMessageReporting: { default: { logLevel: ExtractorLogLevel.None } },
    },
  },
});
const localBuild = process.argv.includes('--update');
const result = Extractor.invoke(config, { localBuild, printApiReportDiff: !localBuild });
if (!result.succeeded) {
  if (result.apiReportChanged) console.error('If the change is meant, run `npm run api:update` and commit the result.');
  process.exitCode = 1;
}
