/** A small model often makes one call of a message that asks for two things. What no call has used may be the second. */
import type { Scene } from '../plan/tools/field-set.js';
import { storedInput } from '../run/calls/pending.js';
import { findCandidates } from './candidates.js';
import type { NamedField } from './field.js';
import { callsOf, requestOf, wordSet } from './request.js';
import { wordsOf } from './text/words.js';
import { isSameValue } from './values.js';

/** A comma or the like ends a clause, unless it stands inside a number. */
const CLAUSE_END = /(?<=\p{Terminal_Punctuation})(?!\d)/u;

/** The first clause of the request, or end of one, that no call has used and in which these fields find a new value. */
export async function leftOver(fields: readonly NamedField[], scene: Scene): Promise<string | undefined> {
  const request = await requestOf(fields, scene);
  const calls = scene.messages.slice(scene.messages.findLastIndex(({ role }) => role === 'user')).flatMap(callsOf);
  const values = calls.flatMap((call) => Object.values(call.fields?.values ?? {}).flat());
  const used = wordSet([
    ...calls.flatMap((call) => Object.values(storedInput(call)).map(String)),
    ...values.map(({ label }) => label),
  ]);

  for (const clause of request.text.split(CLAUSE_END)) {
    const lastUsed = wordsOf(clause).findLast(({ folded }) => used.has(folded) && request.roleOf(folded) !== 'small');
    const text = clause.slice(lastUsed?.end).trim();
    const found = text ? await findCandidates(scene.name, fields, { ...request, text }) : [];
    const isNew = [...found.values()].flat().some(({ value }) => !values.some((other) => isSameValue(value, other)));
    if (isNew) return text;
  }
  return undefined;
}
