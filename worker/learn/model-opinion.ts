/** How likely the model itself finds a call of each tool, or no call, at the start of a turn. */
import { spellingOf } from '../decode/bytes.js';
import { sharedLength } from '../decode/items.js';
import { Likelihood } from '../decode/likelihood.js';
import type { Predictor } from '../decode/predictor.js';
import type { Lexicon } from '../tokens/token-table.js';

/** Names that start alike take a pass to tell apart. They get it if they are this likely together, or one contends. */
const WORTH_A_PASS = 0.05;

interface OpinionRequest {
  /** The tokens of a call to each tool. */
  readonly calls: readonly (readonly number[])[];
  /** They start with an empty block of reasoning. Whether a model then calls says little, so only names are weighed. */
  readonly skipsReasoning: boolean;
  readonly contenders: readonly number[];
}

/** Gives a probability for each tool, and last that of no call. Gives undefined after an abort. */
export async function modelOpinion(
  predictor: Predictor,
  { vocabulary }: Lexicon,
  { calls, skipsReasoning, contenders }: OpinionRequest,
): Promise<number[] | undefined> {
  const [first] = calls;
  // A call is under way with its first word, such as `<tool_call>` or `name`. What follows is a matter of spacing.
  const opening = skipsReasoning ? 0 : first.findIndex((token) => /[a-z]/i.test(spellingOf(vocabulary, token))) + 1;
  const opener = first.slice(0, Math.min(opening, partingOf(calls)));
  let calling = 1;
  for (const [at, token] of opener.entries()) {
    const logits = await predictor.after(opener.slice(0, at), opener.slice(at, -1));
    if (!logits) return undefined;
    calling *= new Likelihood(logits).of(token);
  }

  const chances = calls.map(() => 0);
  const groups = [{ tools: [...calls.keys()], chance: calling }];
  for (let group = groups.pop(); group; group = groups.pop()) {
    const { tools, chance } = group;
    const parting = partingOf(tools.map((tool) => calls[tool]));
    const isWanted = chance >= WORTH_A_PASS || tools.some((tool) => contenders.includes(tool));
    if (!isWanted || parting === calls[tools[0]].length) {
      for (const tool of tools) chances[tool] = chance / tools.length;
      continue;
    }
    const logits = await predictor.after(calls[tools[0]].slice(0, parting));
    if (!logits) return undefined;
    const next = new Likelihood(logits);
    for (const token of new Set(tools.map((tool) => calls[tool][parting]))) {
      groups.push({ tools: tools.filter((tool) => calls[tool][parting] === token), chance: chance * next.of(token) });
    }
  }
  return [...chances, opener.length > 0 ? 1 - calling : Math.max(...chances)];
}

/** How many tokens all the lists start with. */
const partingOf = (lists: readonly (readonly number[])[]): number =>
  Math.min(...lists.map((list) => sharedLength(list, lists[0])));
