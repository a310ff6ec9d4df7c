/**
 * All that toolmask knows of the insides of wllama 3.13.0's wasm (llama.cpp b12211). wllama exports only its server
 * loop, but its wasm keeps its functions' names, so the build exports those below. Where the compiler has inlined an
 * accessor, the field is read at its offset. "Upgrading wllama" in docs/engine.md tells how to find each again.
 */

export type Build = 'default' | 'compat';

/**
 * Each function's name in the wasm, and its signature as `parameters:result`. `i` is a 32-bit integer, and `p` a
 * pointer or a size, which has 64 bits in the default build. A struct that is returned comes first, as a pointer.
 */
export const FUNCTIONS = {
  constructDefaults: ['common_params::common_params()', 'p:p'],
  destroyDefaults: ['common_params::~common_params()', 'p:'],
  modelParams: ['common_model_params_to_llama', 'pp:'], // result, defaults
  contextParams: ['common_context_params_to_llama', 'pp:'], // result, defaults
  countDevices: ['ggml_backend_dev_count', ':p'],
  /** wllama's wrapper, which makes the pool the one that every graph runs on. */
  startThreadPool: ['__wrap_ggml_threadpool_new', 'p:p'],

  loadModel: ['llama_model_load_from_file', 'pp:p'], // path, params
  tokenize: ['llama_vocab::tokenize', 'ppipiii:i'], // vocab, text, length, out, room, addSpecial, parseSpecial
  endsTurn: ['llama_vocab::is_eog', 'pi:i'],

  createContext: ['llama_init_from_model', 'pp:p'], // model, params
  freeContext: ['llama_free', 'p:'],
  decode: ['llama_decode', 'pp:i'], // context, batch
  synchronize: ['llama_context::synchronize()', 'p:'],
  logits: ['llama_get_logits_ith', 'pi:p'],
  pooledEmbedding: ['llama_get_embeddings_seq', 'pi:p'],
  setCausal: ['llama_set_causal_attn', 'pi:'],

  stateSize: ['llama_context::state_seq_get_size', 'pii:p'], // context, sequence, flags
  getState: ['llama_state_seq_get_data_ext', 'pppii:p'], // context, out, room, sequence, flags
  setState: ['llama_state_seq_set_data_ext', 'pppii:p'], // context, data, length, sequence, flags
  writeStateFile: ['llama_context::state_seq_save_file', 'pippp:p'], // context, sequence, path, tokens, count
  readStateFile: ['llama_state_seq_load_file', 'ppippp:p'], // context, path, sequence, tokens, room, countOut

  constructProjector: ['mtmd_context::mtmd_context', 'ppppi:p'], // this, path, model, params, measureOnly
  projectorWidth: ['mtmd_model::n_mmproj_embd()', 'p:i'],
  createBitmap: ['mtmd_bitmap_init', 'iip:p'], // width, height, RGB
  freeBitmap: ['mtmd_bitmap_free', 'p:'],
  createChunks: ['mtmd_input_chunks_init', ':p'],
  freeChunks: ['mtmd_input_chunks_free', 'p:'],
  tokenizeImages: ['mtmd_tokenize', 'ppppp:i'], // projector, chunks, text, bitmaps, count
  chunkTokens: ['mtmd_input_chunk_get_n_tokens', 'p:p'],
  chunkPositions: ['mtmd_input_chunk_get_n_pos', 'p:i'],
  encodeChunk: ['mtmd_encode_chunk_impl', 'ppp:i'], // projector, chunk, vector<float>
  imagePosition: ['mtmd_image_tokens_get_decoder_pos', 'ppip:'], // result, image, start, index

  /** Never called, so its slot in the function table is free for a callback of ours. */
  spare: ['llama_sampler_grammar_apply', 'pp:'],
} as const;

export type FunctionName = keyof typeof FUNCTIONS;

export const exportName = (name: FunctionName): string => `toolmask_${name}`;

/** Functions of the backends that ggml calls through the function table, where ours can take their place. */
export const HOOKS = {
  compute: { name: 'ggml_backend_webgpu_graph_compute', signature: 'pp:i', default: 6724, compat: 10_643 }, // backend, graph
  wait: { name: 'ggml_backend_webgpu_synchronize', signature: 'p:', default: 6723, compat: 10_642 }, // backend
  supports: { name: 'ggml_backend_webgpu_device_supports_op', signature: 'pp:i', default: 6707, compat: 10_626 }, // device, node
  allocate: { name: 'ggml_backend_cpu_buffer_type_alloc_buffer', signature: 'pp:p', default: 6841, compat: 10_769 }, // type, size
  clear: { name: 'ggml_backend_cpu_buffer_clear', signature: 'pi:', default: 6849, compat: 10_777 }, // buffer, value
} as const;

/** Places in a class's table of virtual methods. */
export const METHODS = {
  /** The destructor that also frees the object. */
  delete: 1,
  // Those of `llama_memory_i`.
  clear: 6,
  removePositions: 7,
  firstPosition: 12,
} as const;

/** More than any struct that is allocated here takes. */
export const STRUCT_ROOM = 16_384;

/** `LLAMA_STATE_SEQ_FLAGS_PARTIAL_ONLY`: the recurrent state, without the attention cache. */
export const RECURRENT_PART = 1;
/** As a sequence's id. A single sequence is saved without what has slid out of its window, and so could not go back. */
export const ALL_SEQUENCES = -1;
/** What a state file holds besides the state: a magic number, a version and a count of tokens. */
export const STATE_FILE_HEADER = 12;
export const DECODE_ABORTED = 2;
export const MEAN_POOLING = 1;
export const NO_FLASH_ATTENTION = 0;
export const TEXT_CHUNK = 0;

/** `ggml_op` */
export const OP = {
  none: 0,
  add: 2,
  multiply: 7,
  rmsNorm: 25,
  matrixMultiply: 29,
  scale: 32,
  reshape: 36,
  view: 37,
  permute: 38,
  transpose: 39,
  setRows: 42,
  rope: 48,
  attention: 74,
  gate: 101,
} as const;
/** The values of `ggml_type` that are not quantised. */
export const TYPE = { f32: 0, f16: 1, i32: 26, i64: 27 } as const;
/** `ggml_tensor_flag` */
export const FLAG = { output: 2, compute: 16 } as const;
/** `ggml_glu_op` */
export const GATES = { gelu: 1, silu: 2 } as const;
/** `GGML_ROPE_TYPE_*`: a value turns with its neighbour, or with the one half a head away. */
export const ROPE_MODES = { neighbours: 0, halves: 2 } as const;
/** llama.cpp gives the first byte of every WebGPU buffer this address. */
export const GPU_BUFFER_BASE = 0x1000;

/** `mtmd_decode_use_non_causal`: whether an image's tokens all attend to each other, as Gemma's do. */
export function attendsBothWays(projectorType: number, width: number): boolean {
  // Gemma 4's two smallest models share their projector type with the larger ones, but are causal.
  if (projectorType === 13) return width !== 1536 && width !== 2560;
  return [10, 15, 45, 78].includes(projectorType);
}

/** Byte offsets, by struct and field. */
export function layoutOf(build: Build) {
  const either = (inDefault: number, inCompat: number): number => (build === 'default' ? inDefault : inCompat);
  const P = either(8, 4);
  const flags = either(144, 120);
  return {
    pointerSize: P,
    /** The place of `spare` in the function table. */
    spareSlot: either(5710, 8823),
    /** `ggml_threadpool_params` */
    threadPool: { threads: 512, poll: 520 },
    /** `llama_model_params` */
    modelParams: { devices: 0, gpuLayers: 2 * P, loadMode: 2 * P + 8, lazyMode: 2 * P + 12 },
    /** `llama_model` */
    model: { vocab: either(46_512, 46_496) },
    /** `llama_vocab::impl`, to which a `llama_vocab` points. */
    vocab: {
      bos: either(68, 40),
      eos: either(72, 44),
      addBos: either(129, 101),
      tokens: either(192, 140),
      tokenSize: either(32, 20),
    },
    /** `llama_context_params` */
    contextParams: {
      size: 0,
      batch: 4,
      physicalBatch: 8,
      sequences: 12,
      outputs: 20,
      outputsInSequence: 24,
      threads: 28,
      batchThreads: 32,
      pooling: 44,
      flashAttention: 52,
      abortCallback: either(128, 112),
      embeddings: flags,
      offloadCache: flags + 1,
      offloadOperations: flags + 3,
      fullSlidingCache: flags + 4,
      sharedCache: flags + 5,
    },
    /** `llama_context` */
    context: { memory: either(280, 208) },
    /** `llama_batch` */
    batch: {
      count: 0,
      tokens: P,
      embeddings: 2 * P,
      positions: 3 * P,
      sequenceCounts: 4 * P,
      sequences: 5 * P,
      outputs: 6 * P,
      size: 7 * P,
    },
    /** `mtmd_context_params` */
    projectorParams: {
      useGpu: 0,
      threads: 2 * P + 4,
      marker: 3 * P + 8,
      flashAttention: 4 * P + 8,
      fewestTokens: 4 * P + 16,
      mostTokens: 4 * P + 20,
      batchTokens: 6 * P + 24,
    },
    /** `mtmd_context`. `vision` points to a struct that starts with a pointer to the `mtmd_model`. */
    projector: { vision: 3 * P, positionType: either(200, 104) },
    /** `mtmd_model` */
    projectorModel: { type: 4 },
    /** `mtmd_input_text` */
    inputText: { text: 0, length: P, parseSpecial: 2 * P + 1 },
    /** `mtmd_input_chunk` */
    chunk: { type: 0, tokens: P, image: 4 * P, size: 6 * P },
    /** `ggml_backend_buffer` */
    buffer: { bytes: 15 * P, size: 16 * P },
    /** `ggml_cgraph`. It has a hash table from each node to the number of its readers. */
    graph: {
      count: 4,
      nodes: either(16, 12),
      readerCounts: either(48, 28),
      tableSize: either(56, 32),
      tableKeys: either(72, 40),
      id: either(88, 48),
    },
    /** `ggml_tensor`. All that a computation depends on comes before its name. */
    tensor: {
      buffer: P,
      sizes: 2 * P,
      rows: 2 * P + 8,
      layers: 2 * P + 16,
      strides: 2 * P + 32,
      rowBytes: 3 * P + 32,
      operation: 6 * P + 32,
      settings: 6 * P + 36,
      flags: 6 * P + 100,
      sources: 6 * P + 104,
      sourceCount: 10,
      data: 18 * P + 104,
      name: 19 * P + 104,
    },
    /** libc++'s `std::vector` */
    vector: { begin: 0, end: P, size: 3 * P },
  };
}

export type Layout = ReturnType<typeof layoutOf>;
