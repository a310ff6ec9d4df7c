import type { ContentPart, Message } from '../../template/messages.js';
import type { Engine, EngineTurn } from '../engine.js';
import { refuseImages } from './check-messages.js';

/** What the model reads in the place of an old image that can no longer be had. */
const LOST_IMAGE: ContentPart = { type: 'text', text: '[An image that is no longer available]' };

const UNSEEN_IMAGE: ContentPart = { type: 'text', text: '[An image that this model cannot see]' };

interface Snapshot {
  readonly file: Promise<Blob>;
  isLost?: boolean;
}

/**
 * Keeps the bytes that each of a chat's images had when it was first read, for as long as its message lives. A URL may
 * expire, or give another picture later, and neither may change what an earlier message showed.
 */
export class ChatImages {
  /** Fetches an image. While this is undefined, images pass through as URLs. */
  read: Engine['readImage'];
  /** False once the chat has a model that takes no images. */
  areSeen = true;
  readonly #snapshots = new WeakMap<ContentPart, Snapshot>();
  #losses = 0;

  constructor(read: Engine['readImage']) {
    this.read = read;
  }

  /** For one request to a model that takes no images. */
  static unseen(): ChatImages {
    return Object.assign(new ChatImages(undefined), { areSeen: false });
  }

  /** Starts to read a new message's images now, since its run may have to wait. */
  capture(message: Message): void {
    for (const part of partsOf(message)) this.#snapshotOf(part);
  }

  /**
   * Builds a turn whose images are all at hand. `choose` may build several turns, as it does in order to fit the
   * context, and gives the one to use. If an old image turns out to be lost, `choose` is called again, and a note
   * stands in that image's place, as one does for a model that sees none. Such an image in the message that the model is to answer fails the turn.
   */
  async settle<Turn extends EngineTurn>(
    history: readonly Message[],
    build: (messages: readonly Message[]) => Turn,
    choose: (build: (messages: readonly Message[]) => Turn) => Promise<Turn>,
  ): Promise<Turn> {
    const latest = history.findLast(({ role }) => role === 'user' || role === 'assistant');
    const unanswered = latest?.role === 'user' ? partsOf(latest) : [];
    if (!this.areSeen && latest?.role === 'user') refuseImages(latest);
    for (;;) {
      const losses = this.#losses;
      try {
        const turn = await choose((messages) => this.#build(messages, build, unanswered));
        await Promise.all(turn.images);
        return turn;
      } catch (error) {
        const failed = unanswered.filter((part) => this.#snapshots.get(part)?.isLost);
        // The failure is forgotten, so that the image is fetched again if the app sends the message again.
        for (const part of failed) this.#snapshots.delete(part);
        if (failed.length > 0 || this.#losses === losses) throw error;
      }
    }
  }

  /**
   * A template passes only strings through, so each image's URL is replaced by its index in a list of files, and the
   * turn's images are then looked up in that list.
   */
  #build<Turn extends EngineTurn>(
    messages: readonly Message[],
    build: (messages: readonly Message[]) => Turn,
    needed: readonly ContentPart[],
  ): Turn {
    const files: Promise<Blob>[] = [];
    const shown = (part: ContentPart): ContentPart => {
      if (!this.areSeen) return isImage(part) ? UNSEEN_IMAGE : part;
      const snapshot = this.#snapshotOf(part);
      if (!snapshot) return part;
      if (snapshot.isLost && !needed.includes(part)) return LOST_IMAGE;
      return { type: 'image_url', image_url: { url: String(files.push(snapshot.file) - 1) } };
    };
    const hasImages = (message: Message) => partsOf(message).some(isImage);
    const turn = build(
      messages.map((message) => (hasImages(message) ? { ...message, content: partsOf(message).map(shown) } : message)),
    );
    return files.length > 0 ? { ...turn, images: turn.images.map((place) => files[Number(place)]) } : turn;
  }

  #snapshotOf(part: ContentPart): Snapshot | undefined {
    if (!this.read || part?.type !== 'image_url' || typeof part.image_url?.url !== 'string') return undefined;
    const known = this.#snapshots.get(part);
    if (known) return known;
    const snapshot: Snapshot = { file: this.read(part.image_url.url) };
    snapshot.file.catch(() => {
      snapshot.isLost = true;
      this.#losses++;
    });
    this.#snapshots.set(part, snapshot);
    return snapshot;
  }
}

const isImage = (part: ContentPart) => part?.type === 'image_url';

function partsOf({ content }: Message): readonly ContentPart[] {
  return Array.isArray(content) ? content : [];
}
