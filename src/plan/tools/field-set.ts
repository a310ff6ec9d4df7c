/**
 * All that a chat knows of `toolmask/fields`. The object that `fields()` gives brings its own code under one key, so an
 * app that has no fields carries none of it.
 */
import type { JsonSchema } from '../../schema/libraries/to-json-schema.js';
import type { ValueNode } from '../../schema/normal-form/normal-form.js';
import type { FilledFields } from '../../template/filled-fields.js';
import type { Message } from '../../template/messages.js';
import type { Tools } from './tool.js';

/** Where a call stands: its tool, and the conversation, whose last message from the user is the request. */
export interface Scene {
  readonly name: string;
  readonly tools: Tools;
  readonly messages: readonly Message[];
}

type Input = Readonly<Record<string, unknown>>;

/** A call's arguments as the model reads them, and what its fields came to. */
export interface FilledCall {
  readonly written: Input;
  readonly filled: FilledFields;
}

export interface FieldSet {
  /** It is the same for every message. The one that is `'checked'` takes any words, or none, for a field. */
  schema(use: 'shown' | 'checked'): JsonSchema;
  /** The checked schema's graph, with each field held to its candidates in the request. */
  narrow(node: ValueNode, scene: Scene): Promise<ValueNode>;
  /** Whether a call is for something new, which only the user's words describe. */
  readonly makesNew: boolean;
  /** How much the request has of the name of an item that a call would be about. */
  namesItem(scene: Scene): Promise<'whole' | 'part' | undefined>;
  /** Works out the values that the model's words stand for. */
  fill(written: Input, scene: Scene): Promise<FilledFields>;
  /** The same for a call that was stored before its tool had fields. The user was shown its arguments, so only they count. */
  adopt(written: Input, scene: Scene): Promise<FilledFields>;
  /** The call with the user's answer in it, if the last message is plainly that answer. */
  answer(asked: FilledCall, scene: Scene): Promise<FilledCall | undefined>;
  /** The same for a message that the model has made a call of. Gives undefined if that call is a new request. */
  merge(asked: FilledCall, written: Input, scene: Scene): Promise<FilledCall | undefined>;
  /** A part of the request that none of its calls has used, and in which these fields find a value. */
  leftOver(scene: Scene): Promise<string | undefined>;
  /** The settled values as they are now, for the tool of that name. It throws if one is gone. */
  values(filled: FilledFields, name: string): Promise<Input>;
}

export const fieldSetOf = (input: unknown): FieldSet | undefined =>
  (input as { '~fields'?: FieldSet } | undefined)?.['~fields'];
