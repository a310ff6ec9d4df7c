import { messageOf, ToolmaskError } from '../../src/errors.js';
import { host } from '../host.js';
import { exportName, FUNCTIONS, type FunctionName } from '../llama/abi.js';

/** Fetches and compiles a build's wasm, and checks that it is toolmask's own. */
export async function compileWasm(url: string): Promise<WebAssembly.Module> {
  try {
    const response = await host.fetchWasm(url);
    if (!response.ok) throw new Error(`HTTP ${response.status}`);
    // A browser keeps the compiled code of a streamed file, but streams only one of the right type.
    const module = await (response.headers.get('Content-Type') === 'application/wasm'
      ? WebAssembly.compileStreaming(response)
      : WebAssembly.compile(await response.arrayBuffer()));
    const exported = WebAssembly.Module.exports(module).map(({ name }) => name);
    const isOurs = Object.keys(FUNCTIONS).every((name) => exported.includes(exportName(name as FunctionName)));
    if (!isOurs) throw new Error("It is wllama's own, or of another version of toolmask.");
    return module;
  } catch (error) {
    const advice = "Serve toolmask's own copy of the file there, or set `assetsUrl` to the folder that has it.";
    throw new ToolmaskError('wasm-unavailable', `${url} did not load. ${advice} (${messageOf(error)})`);
  }
}
