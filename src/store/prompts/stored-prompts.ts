/**
 * A stored prompt is one file, named `<model's entry>.<engine>.<hash of its header>`. It holds the header's length in
 * four little-endian bytes, the header as UTF-8 JSON, and the engine's state. Both hashes are XXH128. The name vouches
 * for the header, and the header for the state, so a file that is damaged, cut short or still being written is noticed
 * and passed over, as is one of another version.
 */
import { xxhash128 } from 'hash-wasm';
import { listNames, removeIfPresent } from '../opfs/file-system.js';
import { writeFile } from '../opfs/sync-files.js';
import { platform } from '../platform.js';
import { openFolder, wasRemoved, whileChanging } from './folder.js';

const FORMAT_VERSION = 1;
const LENGTH_BYTES = 4;
/** These limits are for all models together. Past them, the oldest prompts are deleted. */
const STORED_PROMPT_LIMITS = { files: 16, bytes: 2 ** 30 };

interface Header<Item> {
  readonly version: number;
  readonly items: readonly Item[];
  readonly stateBytes: number;
  readonly stateHash: string;
}

interface StoredPrompt<Item> {
  readonly name: string;
  readonly items: readonly Item[];
  /** Gives undefined if the state is damaged or gone. */
  load(): Promise<Uint8Array | undefined>;
}

/**
 * The prompts on disk that one loaded model can use. It never throws, because a prompt that cannot be stored or loaded
 * only means that the model reads it again.
 */
export class StoredPrompts<Item> {
  readonly #owner: string;
  readonly #engine: string;
  /** The prompts by their files' names. A name holds the hash of its header, so no header has to be read twice. */
  #known = new Map<string, StoredPrompt<Item>>();

  /** `owner` is the id of the model's source, if it has one. `engine` is a hash of all that a state depends on. */
  constructor(owner: string | undefined, engine: string) {
    this.#owner = owner ?? 'unstored';
    this.#engine = engine;
  }

  /** Lists the folder again on each call, since another tab may have stored or deleted prompts. */
  async list(): Promise<StoredPrompt<Item>[]> {
    const folder = await openFolder(false);
    const names = folder ? await listNames(folder).catch(() => []) : [];
    const known = new Map<string, StoredPrompt<Item>>();
    for (const name of names.filter((name) => name.split('.')[1] === this.#engine)) {
      const prompt = this.#known.get(name) ?? (await readPrompt<Item>(folder as FileSystemDirectoryHandle, name));
      if (prompt) known.set(name, prompt);
    }
    this.#known = known;
    return [...known.values()];
  }

  /**
   * Stores a prompt in the place of those that it makes needless. `since` is when the app asked for that, and a removal
   * after then cancels it.
   */
  async add(
    items: readonly Item[],
    state: Uint8Array,
    replaced: readonly StoredPrompt<Item>[],
    since: number,
  ): Promise<void> {
    const header: Header<Item> = {
      version: FORMAT_VERSION,
      items,
      stateBytes: state.length,
      stateHash: await xxhash128(state),
    };
    const headerBytes = new TextEncoder().encode(JSON.stringify(header));
    const pieces = [new Uint8Array(Uint32Array.of(headerBytes.length).buffer), headerBytes, state];
    const size = LENGTH_BYTES + headerBytes.length + state.length;
    const name = `${this.#owner}.${this.#engine}.${await xxhash128(headerBytes)}`;
    const folder = size <= STORED_PROMPT_LIMITS.bytes ? await openFolder(true) : undefined;
    if (!folder || !platform.canWrite()) return;
    await whileChanging(async () => {
      if (await wasRemoved(name, since)) return;
      try {
        await writeFile(folder, name, pieces);
      } catch {
        // Most likely the quota is full. The prompts that were there before stay.
        return removeIfPresent(folder, name);
      }
      for (const prompt of replaced) if (prompt.name !== name) await removeIfPresent(folder, prompt.name);
      await keepWithinLimits(folder, name);
    }).catch(() => {});
  }
}

async function readPrompt<Item>(
  folder: FileSystemDirectoryHandle,
  name: string,
): Promise<StoredPrompt<Item> | undefined> {
  const read = async (start: number, length: number): Promise<Uint8Array<ArrayBuffer>> => {
    const file = await (await folder.getFileHandle(name)).getFile();
    return new Uint8Array(await file.slice(start, start + length).arrayBuffer());
  };
  try {
    const headerLength = new DataView((await read(0, LENGTH_BYTES)).buffer).getUint32(0, true);
    const headerBytes = await read(LENGTH_BYTES, headerLength);
    if (!name.endsWith(`.${await xxhash128(headerBytes)}`)) return undefined;
    const { version, items, stateBytes, stateHash }: Header<Item> = JSON.parse(new TextDecoder().decode(headerBytes));
    if (version !== FORMAT_VERSION) return undefined;
    const load = async (): Promise<Uint8Array | undefined> => {
      const state = await read(LENGTH_BYTES + headerLength, stateBytes).catch(() => undefined);
      return state && (await xxhash128(state)) === stateHash ? state : undefined;
    };
    return { name, items, load };
  } catch {
    return undefined;
  }
}

async function keepWithinLimits(folder: FileSystemDirectoryHandle, newest: string): Promise<void> {
  const names = await listNames(folder);
  const files = await Promise.all(names.map(async (name) => (await folder.getFileHandle(name)).getFile()));
  const recency = ({ name, lastModified }: File): number => (name === newest ? Number.MAX_SAFE_INTEGER : lastModified);
  let bytes = 0;
  for (const [index, file] of files.sort((a, b) => recency(b) - recency(a)).entries()) {
    bytes += file.size;
    if (index >= STORED_PROMPT_LIMITS.files || bytes > STORED_PROMPT_LIMITS.bytes)
      await removeIfPresent(folder, file.name);
  }
}
