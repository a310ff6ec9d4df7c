/**
 * Learns to tell tools apart by their examples. The model reads each text once, whichever chat or tool it belongs to,
 * and a classifier is fitted to what it gave. So a new example or tool costs only its own reading.
 */
import { LIMITS } from '../../src/limits.js';
import type { Lesson } from '../../src/run/learn/lesson.js';
import { keepRecent, memoise } from '../../src/schema/memo.js';
import type { StoredPrompts } from '../../src/store/prompts/stored-prompts.js';
import type { ShouldStop } from '../decode/backend.js';
import { type Classifier, type Example, fitClassifier, type Sample } from './classifier.js';
import { FOLLOW_UPS, NEED_NO_TOOL } from './own-examples.js';
import { loadFeatures, storeFeatures } from './stored-features.js';
import { plainText, TextFeatures, type TextModel } from './text-features.js';

/** One of the library's examples is passed over if the app's examples give a tool this lead for it. */
// A follow-up such as "yes please" is a little like many tools' examples, so it takes a clearer claim.
const CLAIMED_BY_A_TOOL = { noTool: 0.15, followUp: 0.5 };
/** Past this many texts, of 8 kB each, the least recently used are forgotten. */
const KEPT_TEXTS = 4 * LIMITS.examples;
const KEPT_CLASSIFIERS = 4;

interface LearnOptions {
  /** Set if what is learnt is to be stored: the time at which the app asked for that. */
  readonly storeSince?: number;
  readonly shouldStop: ShouldStop;
  /** Asked between examples. */
  readonly shouldPause?: () => boolean;
  /** Counts examples, those that were known included. It is called only if some have to be read. */
  onProgress(done: number, total: number): void;
}

export class Learner {
  readonly #model: TextModel;
  readonly #stored: StoredPrompts<string>;
  readonly #features = new Map<string, Float32Array>();
  readonly #classifiers = memoise<Classifier>(KEPT_CLASSIFIERS);
  #reader: TextFeatures | undefined;

  constructor(model: TextModel, stored: StoredPrompts<string>) {
    this.#model = model;
    this.#stored = stored;
  }

  /**
   * Gives a classifier with a class for each tool, then one for no tool, and last one for follow-ups. Gives undefined if
   * it was stopped or paused, and keeps what it has read by then.
   */
  async learn(lesson: Lesson, options: LearnOptions): Promise<Classifier | undefined> {
    const classes = [...lesson.tools, lesson.noTool].map((texts) => [...new Set(texts.map(plainText))].filter(Boolean));
    const features = await this.#readAll([...classes.flat(), ...NEED_NO_TOOL, ...FOLLOW_UPS], options);
    if (!features) return undefined;
    const { storeSince, shouldStop } = options;
    if (storeSince !== undefined)
      await storeFeatures(this.#stored, await this.#openReader(), features, storeSince, shouldStop);

    const noTool = lesson.tools.length;
    const labelled = (texts: readonly string[], label: number): Example[] =>
      texts.map((text) => ({ text, features: features.get(text) as Float32Array, label }));
    return this.#classifiers(JSON.stringify(classes), () =>
      fitClassifier(
        noTool + 2,
        classes.flatMap(labelled),
        [...labelled(NEED_NO_TOOL, noTool), ...labelled(FOLLOW_UPS, noTool + 1)],
        (scores, label) =>
          Math.max(...scores.slice(0, noTool)) - scores[noTool] <
          CLAIMED_BY_A_TOOL[label === noTool ? 'noTool' : 'followUp'],
      ),
    );
  }

  /** A message is remembered too, since it may come back as an example. Gives undefined after an abort. */
  async read(message: string, shouldStop: ShouldStop): Promise<Sample | undefined> {
    const text = plainText(message);
    const features = this.#features.get(text) ?? (await (await this.#openReader()).of(text, shouldStop));
    if (features) keepRecent(this.#features, text, features, KEPT_TEXTS);
    return features && { text, features };
  }

  async #readAll(texts: readonly string[], { shouldStop, shouldPause, onProgress }: LearnOptions) {
    const reader = await this.#openReader();
    const all = new Map<string, Float32Array>();
    const add = (text: string, features: Float32Array | undefined): void => {
      if (!features) return;
      all.set(text, features);
      keepRecent(this.#features, text, features, KEPT_TEXTS);
    };
    // In this order, a text often starts with tokens that the model still holds from the one before.
    const distinct = [...new Set(texts)].sort();
    const missing = () => distinct.filter((text) => !all.has(text));
    for (const text of distinct) add(text, this.#features.get(text));
    if (all.size === distinct.length) return all;
    for (const [text, features] of await loadFeatures(this.#stored, reader, missing())) add(text, features);

    for (const [index, text] of missing().entries()) {
      if (index === 0) onProgress(all.size, distinct.length);
      if (shouldPause?.()) return undefined;
      add(text, await reader.of(text, shouldStop));
      if (!all.has(text)) return undefined;
      onProgress(all.size, distinct.length);
    }
    return all;
  }

  /** The further context is made on first need, so a model whose chats have no examples never pays for it. */
  async #openReader(): Promise<TextFeatures> {
    this.#reader ??= await TextFeatures.create(this.#model);
    return this.#reader;
  }
}
