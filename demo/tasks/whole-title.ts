const CLAUSE_END = /[,.;:!?("”]|\s(and|with|as|please|too|(to|on)( \w+){1,2} list)\b/i;
const STARTS_AN_OBJECT = /^\s+(\w+\s+)?(the|a|an|my|our|some)\s/i;

/** A small model may cut "reply to the auditor" down to its verb. This gives a lone word the rest of its clause. */
export function wholeTitle(title: string, request: string): string {
  const word = [...request.matchAll(/\p{L}+/gu)].find(([each]) => each.toLowerCase() === title.toLowerCase());
  if (!word) return title;
  const [rest] = request.slice(word.index + word[0].length).split(CLAUSE_END, 1);
  return STARTS_AN_OBJECT.test(rest) ? title + rest.trimEnd() : title;
}
