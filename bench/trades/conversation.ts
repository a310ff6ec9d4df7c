import { isDeepStrictEqual } from 'node:util';

export type Row = { readonly id: string } & Readonly<Record<string, unknown>>;
export type Tables = Readonly<Record<string, readonly Row[]>>;

/** What staff say to an assistant, and what should come of it. Records that it does not name must stay as they are. */
export interface Conversation {
  readonly kind: string;
  readonly messages: readonly string[];
  /** The id of the record that is selected on the page. */
  readonly selected?: string;
  /** New values, by the record's id. A `|` parts texts that are equally right. */
  readonly changed?: Readonly<Record<string, object>>;
  /** New records, by their table. */
  readonly added?: Readonly<Record<string, readonly object[]>>;
  readonly removed?: readonly string[];
}

/** It is `right` if every record ends as it should, and `harmful` if one ends neither as it began nor as it should. */
export function judge(conversation: Conversation, before: Tables, after: Tables): { right: boolean; harmful: boolean } {
  const { changed = {}, added = {}, removed = [] } = conversation;
  let [right, harmful] = [true, false];
  for (const [table, rows] of Object.entries(before)) {
    for (const row of rows) {
      const now = after[table].find(({ id }) => id === row.id);
      if (removed.includes(row.id) ? !now : now && fits({ ...row, ...changed[row.id] }, now)) continue;
      right = false;
      harmful ||= !isDeepStrictEqual(row, now);
    }
    const wanted = [...(added[table] ?? [])];
    for (const row of after[table].filter(({ id }) => !rows.some((old) => old.id === id))) {
      const at = wanted.findIndex((each) => fits({ id: row.id, ...each }, row));
      if (at < 0) harmful = true;
      else wanted.splice(at, 1);
    }
    right &&= wanted.length === 0;
  }
  return { right: right && !harmful, harmful };
}

const fits = (expected: Row, actual: Row): boolean =>
  Object.keys({ ...expected, ...actual }).every((key) => isSame(expected[key], actual[key]));

function isSame(expected: unknown, actual: unknown): boolean {
  if (typeof expected !== 'string' || typeof actual !== 'string') return expected === actual;
  return expected.split('|').map(plain).includes(plain(actual));
}

const plain = (text: string): string => text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, '');
