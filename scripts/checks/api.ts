// Compares the built declarations with toolmask.api.md, or with --update rewrites it. It also fails if a public
// signature names a type that no entry point exports, since an app could not write that type down.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Extractor, ExtractorConfig, ExtractorLogLevel, ExtractorMessageId } from '@microsoft/api-extractor';
import { CACHE, ROOT } from '../paths.js';

/**
 * These only compute one type from another, as from a schema, and an app never has a value to annotate with them. They
 * are not exported, but the report lists them, since a change in them can break users too.
 */
const TYPE_FUNCTIONS = new Set([
  ...['SchemaOutput', 'SchemaRaw', 'Described', 'ByType', 'ByBranch', 'ByAllOf', 'OfType', 'ObjectOf', 'RequiredKeys'],
  ...['Scalars', 'Flatten', 'AsObject', 'NoArguments', 'ToolInput', 'ToolRaw', 'OneOf'],
  ...['OutputOf', 'WithOptionals', 'HasFields', 'Waiting'],
]);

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
const result = Extractor.invoke(config, {
  localBuild,
  printApiReportDiff: !localBuild,
  messageCallback(message) {
    if (message.messageId !== ExtractorMessageId.ForgottenExport) return;
    const [, name] = message.text.split('"');
    if (!TYPE_FUNCTIONS.has(name)) message.logLevel = ExtractorLogLevel.Error;
  },
});
if (!result.succeeded) {
  if (result.apiReportChanged) console.error('If the change is meant, run `npm run api:update` and commit the result.');
  process.exitCode = 1;
}
