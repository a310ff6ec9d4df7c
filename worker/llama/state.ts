/** Copies of what a context has computed, kept outside the wasm memory. */
import { ALL_SEQUENCES, RECURRENT_PART, STATE_FILE_HEADER } from './abi.js';
import type { LlamaContext } from './context.js';
import { readableBytes, withFiles } from './files.js';
import { withoutZeroing } from './fresh-pages.js';

const PATH = '/state';

export function stateSize({ runtime, address }: LlamaContext): number {
  return runtime.call('stateSize', address, ALL_SEQUENCES, 0) + STATE_FILE_HEADER;
}

/**
 * Gives undefined if there is no memory for the copy. It goes through a file, a layer at a time, since the wasm memory
 * would never give back the room for a whole state.
 */
export async function saveState(context: LlamaContext): Promise<Uint8Array | undefined> {
  const { runtime, address } = context;
  const size = stateSize(context);
  let state: Uint8Array;
  try {
    state = new Uint8Array(size);
  } catch {
    return undefined;
  }
  const file = { size, write: (source: Uint8Array, position: number) => state.set(source, position) };
  const written = await runtime.heap.scoped((allocate) =>
    withFiles(runtime, { [PATH]: file }, () =>
      runtime.run('writeStateFile', address, ALL_SEQUENCES, allocate(PATH), 0, 0),
    ),
  );
  return state.subarray(0, written);
}

/** Replaces all that the context holds. Gives false if llama.cpp refuses the state. */
export async function restoreState({ runtime, address }: LlamaContext, state: Uint8Array): Promise<boolean> {
  const read = await runtime.heap.scoped((allocate) =>
    withFiles(runtime, { [PATH]: readableBytes(state) }, () => {
      const unused = allocate(runtime.layout.pointerSize);
      return withoutZeroing(runtime, () =>
        runtime.run('readStateFile', address, allocate(PATH), ALL_SEQUENCES, unused, 0, unused),
      );
    }),
  );
  return read === state.length;
}

export function saveRecurrentState({ runtime, address }: LlamaContext): Promise<Uint8Array> {
  const size = runtime.call('stateSize', address, 0, RECURRENT_PART);
  return runtime.heap.scoped(async (allocate) => {
    const state = allocate(size);
    return runtime.heap.bytes(state, await runtime.run('getState', address, state, size, 0, RECURRENT_PART)).slice();
  });
}

export async function restoreRecurrentState({ runtime, address }: LlamaContext, state: Uint8Array): Promise<boolean> {
  const read = await runtime.heap.scoped((allocate) =>
    runtime.run('setState', address, allocate(state), state.length, 0, RECURRENT_PART),
  );
  return read === state.length;
}
