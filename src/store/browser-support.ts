import { ToolmaskError } from '../errors.js';

/** The newest features that the library uses. A browser that has these has the older ones too. */
function missingFeatures(): string[] {
  const features: Record<string, unknown> = {
    WebAssembly: globalThis.WebAssembly?.compile,
    'AbortSignal.any': AbortSignal.any,
    'AbortSignal.timeout': AbortSignal.timeout,
    'URL.canParse': URL.canParse,
    'Array.prototype.toSorted': Array.prototype.toSorted,
    'String.prototype.toWellFormed': String.prototype.toWellFormed,
  };
  return Object.entries(features).flatMap(([name, feature]) => (feature ? [] : [name]));
}

export function unsupportedBrowser(missing: string): ToolmaskError {
  const advice = 'Use Chrome 120, Firefox 124, Safari 17.4 or a later version, with WebAssembly switched on.';
  return new ToolmaskError('unsupported-environment', `This browser lacks ${missing}. ${advice}`);
}

/** Fails at once in a browser that would otherwise fail midway, under a misleading code. */
export function checkBrowser(): void {
  const missing = missingFeatures();
  if (missing.length > 0) throw unsupportedBrowser(missing.join(', '));
}
