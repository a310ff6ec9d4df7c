import { detectFormat } from '../formats/detect.js';
import type { FormatName } from '../formats/family-list.js';
import type { Tools } from '../plan/tools/tool.js';
import type { SchemaInput } from '../schema/libraries/to-json-schema.js';
import type { ChatTemplate } from '../template/template.js';
import { type Chat, startChat } from './chat/chat.js';
import { type LoaderOptions, ModelHolder } from './chat/model-holder.js';
import { MODEL_WORK } from './chat/model-work.js';
import type { Engine, EngineTurn, GenerateOptions, Generation } from './engine.js';
import { generate } from './generate/generate.js';
import { type GenerateObjectOptions, generateObject, type ObjectResult } from './generate/generate-object.js';
import type { ModelInternals } from './model-internals.js';
import type { ChatOptions } from './options.js';

/** What was loaded, and where it runs. */
export interface ModelInfo {
  readonly name: string;
  readonly device: 'webgpu' | 'cpu';
  /** Why the model is not on WebGPU. */
  readonly deviceReason?: string;
  readonly gpuLayers: number;
  readonly threads: number;
  /** Which of the two wasm builds runs. `'compat'` is for browsers that lack what the default one needs. */
  readonly build: 'default' | 'compat';
  readonly contextSize: number;
  /** The syntax in which the model calls tools. */
  readonly format: FormatName;
  /** `false` if the model runs from memory or from a `File`. */
  readonly stored: boolean;
  /** Whether messages may hold images. */
  readonly images: boolean;
}

/** A loaded model. Requests queue, so any number of chats can share it. */
export interface Model {
  readonly info: ModelInfo;
  readonly template: ChatTemplate;
  /** Fires once the model has been disposed of or has died. Its reason is a `ToolmaskError` that says which. */
  readonly closed: AbortSignal;
  /**
   * Starts a conversation. It throws if an option or a tool is bad.
   *
   * @example
   * const chat = model.chat({ system: 'You keep a shopping list.', tools: { addItem } });
   * const { text } = await chat.send('We are out of milk.').result;
   */
  chat<T extends Tools = Tools>(options?: ChatOptions<T>): Chat<T>;
  /**
   * Generates one value that fits a schema. If the value is cut off, it rejects.
   *
   * @example
   * const schema = z.object({ city: z.string(), nights: z.number().int() });
   * const { object } = await model.generateObject({ schema, prompt: 'Three nights in Pula, please.' });
   */
  generateObject<const Schema extends SchemaInput>(
    options: GenerateObjectOptions<Schema>,
  ): Promise<ObjectResult<Schema>>;
  /**
   * Generates one turn of a plan, for an app that has its own loop.
   *
   * @example
   * const turn = compilePlan({ template: model.template, tools }).createTurn({ messages });
   * const reader = turn.createReader();
   * for await (const text of model.generate(turn)) reader.feed(text);
   * const outcome = reader.complete();
   */
  generate(turn: EngineTurn, options?: GenerateOptions): Generation;
  /** @internal What chats and adapters work with. */
  readonly internals: ModelInternals;
  /**
   * Aborts live runs and frees the model's memory.
   *
   * @example
   * addEventListener('pagehide', () => model.dispose());
   */
  dispose(): Promise<void>;
}

/** A model, a promise of one, or a function that loads one when it is needed. */
export type ModelOrLoader = Model | PromiseLike<Model> | ((options: LoaderOptions) => Model | PromiseLike<Model>);

interface ModelParts {
  readonly engine: Engine;
  readonly template: ChatTemplate;
  readonly info: Omit<ModelInfo, 'format'>;
  /** Closes the engine. It is called once at most. */
  dispose(): Promise<void>;
}

/** Builds the public `Model` around an engine. */
export function createModel(parts: ModelParts): Model {
  const { engine, template, info } = parts;
  const internals = { engine, template, takesImages: info.images, work: MODEL_WORK };
  let disposal: Promise<void> | undefined;
  const model: Model = {
    internals,
    info: { ...info, format: detectFormat(template) },
    template,
    closed: engine.closed,
    // The loop knows tools only by their schemas, so their types exist only in the public signature.
    chat: ((options?: ChatOptions) => startChat(new ModelHolder(model), options)) as Model['chat'],
    generateObject: (options) => generateObject(internals, options),
    generate: (turn, options) => generate(engine, turn, options),
    dispose() {
      disposal ??= parts.dispose();
      return disposal;
    },
  };
  return model;
}
