/** What a history keeps of a call whose tool has `fields`. Apps store it, so its shape has a version. */

/** What a run asks the user, because a field is missing or fits several values. */
export interface Question {
  readonly field: string;
  readonly text: string;
  /** Each of these is an answer that settles the field. */
  readonly choices?: readonly string[];
}

/** A field's value as a history keeps it. */
export interface KeptValue {
  /** What the field finds the value by again. For most fields, that is the value itself. */
  readonly id: unknown;
  readonly label: string;
}

/** What a call's fields came to. It is JSON, and is stored with the call, so that it survives a reload. */
export interface FilledFields {
  readonly version: 1;
  /** The fields that are settled. Most have one value. */
  readonly values: Readonly<Record<string, readonly KeptValue[]>>;
  /** What the user must still be asked, in order, each with the value of each of its choices. */
  readonly open: readonly (Question & { readonly values: readonly KeptValue[] })[];
  /** A JSON copy of the input as far as it is settled, for `chat.pending`. Only a call that may have to wait has it. */
  readonly shown?: Readonly<Record<string, unknown>>;
}
