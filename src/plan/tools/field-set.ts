/**
 * All that a chat knows of `toolmask/fields`. The object that `fields()` gives brings its own code under one key, so an
 * app that has no fields carries none of it.
 */
import type { JsonSchema } from '../../schema/libraries/to-json-schema.js';
import type { ValueNode } from '../../schema/normal-form/normal-form.js';
import type { FilledFields } from '../../template/filled-fields.js';
import type { Message } from '../../template/messages.js';
import type { Tools } from './tool.js';

/** A chat's tools, and the conversation, whose last message from the user is the request. */
export interface Situation {
  readonly tools: Tools;
  readonly messages: readonly Message[];
  /** Where that message asks for several things, the part of it that counts. */
  readonly words?: string;
}

/** Where a call to the tool of this name stands. */
export interface Scene extends Situation {
  readonly name: string;
}

/** How likely a request is to need each tool, and last none. They add up to 1. */
export type Odds = readonly number[];

/** One of several requests in a message. */
export interface RequestPart {
  readonly words: string;
  readonly chances: Odds;
}

/** What the fields of all of a chat's tools add to its examples. */
export interface Routing {
  /** The examples' chances, corrected by what each tool's fields find and lack. */
  weigh(chances: Odds, situation: Situation): Promise<Odds>;
  /** The message's requests, if it has several. `classify` gives the examples' chances for some words. */
  split(situation: Situation, classify: (words: string) => Promise<Odds>): Promise<RequestPart[]>;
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
  /** It is the same for every tool. */
  readonly routing: Routing;
  /** Works out the values that the model's words stand for. */
  fill(written: Input, scene: Scene): Promise<FilledFields>;
  /** The same for a call that was stored before its tool had fields. The user was shown its arguments, so only they count. */
  adopt(written: Input, scene: Scene): Promise<FilledFields>;
  /** The call with the user's answer in it, if the last message is plainly that answer. */
  answer(asked: FilledCall, scene: Scene): Promise<FilledCall | undefined>;
  /** The same for a message that the model has made a call of. Gives undefined if that call is a new request. */
  merge(asked: FilledCall, written: Input, scene: Scene): Promise<FilledCall | undefined>;
  /** The settled values as they are now, for the tool of that name. It throws if one is gone. */
  values(filled: FilledFields, name: string): Promise<Input>;
}

export const fieldSetOf = (input: unknown): FieldSet | undefined =>
  (input as { '~fields'?: FieldSet } | undefined)?.['~fields'];

export const routingOf = (tools: Tools): Routing | undefined =>
  Object.values(tools).flatMap(({ input }) => fieldSetOf(input)?.routing ?? [])[0];
