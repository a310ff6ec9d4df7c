import { spell } from '../../formats/wording.js';
import { writeCalls } from '../../formats/write/calls.js';
import type { SampleCalls } from '../turn.js';
import type { TurnRules } from './turn-rules.js';

/** How the turn would go on if it called each of its tools at once, with no arguments. */
export function sampleCalls({ callable, forms, framing, start }: TurnRules): SampleCalls {
  const { open, close } = framing.reasoning;
  const opens = start.state === 'allowed' && framing.reasons;
  const skipsReasoning = opens || start.state === 'open';
  const lead = (opens ? spell(open) : '') + (skipsReasoning ? spell(close) : '');
  const calls = callable.map(({ name }) => lead + writeCalls(forms[0], [{ id: '', index: 0, name, input: {} }]));
  return { calls, skipsReasoning };
}
