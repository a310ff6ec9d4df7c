/**
 * Finds a template's capabilities as llama.cpp does: it renders sample conversations, and watches which of their values
 * the template reads, and how.
 */
import { LIMITS } from '../../limits.js';
import { memoise } from '../../schema/memo.js';
import type { Capabilities, ContentKinds } from '../../template/capabilities.js';
import { conversationRound } from '../../template/conversation.js';
import { runJinja, type Use } from '../../template/jinja/interpreter.js';
import type { Node } from '../../template/jinja/syntax.js';
import { isDict, isList, type Value, wrap } from '../../template/jinja/values.js';
import { parseProgram } from '../../template/program.js';
import type { ProbedTemplate } from '../../template/template.js';

const REASONING_MARKER = /think(ing)?\|?[>\]▷]|thought>|<\|channel\|?>/i;

const SAMPLE = 'SAMPLE_TEXT';
const USER = { role: 'user', content: SAMPLE };

const recent = memoise<ProbedTemplate>(LIMITS.cachedTemplates);

export function parseAndProbe(source: string): ProbedTemplate {
  return recent(source, () => {
    const program = parseProgram(source);
    const caps = probeCapabilities(program, source);
    return { source, program, caps, contentKinds: probeContentKinds(program, caps) };
  });
}

/** Renders a conversation and records how its values were used. Values made with `wrap` can be asked about. */
function probe(program: Node, messages: Record<string, unknown>[], tools: unknown[] = []) {
  const uses = new Map<Value, Set<Use>>();
  function onUse(value: Value, use: Use): void {
    const known = uses.get(value) ?? new Set();
    if (known.has(use)) return;
    uses.set(value, known.add(use));
    if (use === 'whole' && (isList(value) || isDict(value))) for (const item of value.value.values()) onUse(item, use);
  }
  function attempt(messages: unknown[]): string | undefined {
    const variables = { messages, tools, bos_token: '', eos_token: '', add_generation_prompt: true };
    uses.clear();
    try {
      return runJinja(program, variables, { now: new Date(), bounds: LIMITS.probe, onUse });
    } catch {
      return undefined; // Failing is one of the outcomes that a probe looks for.
    }
  }
  const withReasoning = messages.map((turn) => (turn.role === 'assistant' ? { ...turn, reasoning_content: '' } : turn));
  const output = attempt(messages) ?? attempt(withReasoning);
  return {
    output,
    succeeded: output !== undefined,
    used: (value: Value, use?: Use) => (use ? uses.get(value)?.has(use) === true : uses.has(value)),
  };
}

function probeContent(program: Node): Pick<Capabilities, 'stringContent' | 'typedContent'> {
  const text = wrap(SAMPLE);
  const withText = probe(program, [{ role: 'user', content: text }]);
  const textAsList = withText.used(text, 'as-list');
  const stringContent = withText.succeeded && !(textAsList && !withText.output?.includes(SAMPLE));
  if (textAsList || !withText.used(text, 'string-test')) return { stringContent, typedContent: textAsList };

  const parts = wrap([]);
  const withParts = probe(program, [{ role: 'user', content: parts }]);
  return { stringContent, typedContent: withParts.succeeded && withParts.used(parts, 'as-list') };
}

function probeSystemRole(program: Node): boolean {
  const content = wrap(SAMPLE);
  return probe(program, [{ role: 'system', content }, USER]).used(content);
}

function probeContentKinds(program: Node, { stringContent }: Capabilities): ContentKinds {
  const partsOf = (text: string) => [{ type: 'text', text }];
  const question = { role: 'user', content: stringContent ? '?' : partsOf('?') };
  function kindFor(role: string): ContentKinds[string] {
    const [asString, asParts] = [SAMPLE, partsOf(SAMPLE)].map((content) => {
      const { output = '' } = probe(program, conversationRound({ role, content }, question));
      // A list that is printed whole ends in a quote and a brace.
      return new RegExp(`${SAMPLE}(?!['"]}])`).test(output);
    });
    return asString === asParts ? undefined : asString ? 'string' : 'parts';
  }
  return Object.fromEntries(['system', 'assistant', 'tool'].map((role) => [role, kindFor(role)]));
}

function probeCalls(program: Node, count: number, objectArguments: boolean) {
  const [name, argument] = [wrap('tool1'), wrap('value')];
  const functions = Array.from({ length: count }, () =>
    wrap({ name: 'tool1', arguments: objectArguments ? { arg: argument } : '{"arg": "value"}' }),
  );
  const calls = wrap(functions.map((call, i) => ({ id: `call0000${i + 1}`, type: 'function', function: call })));
  const parameters = {
    type: 'object',
    properties: { arg: { type: 'string', description: SAMPLE } },
    required: ['arg'],
  };
  const { succeeded, used } = probe(
    program,
    [
      USER,
      { role: 'assistant', content: '', tool_calls: calls },
      { role: 'tool', content: SAMPLE, tool_call_id: 'call00001' },
      { role: 'assistant', content: SAMPLE },
      USER,
    ],
    [{ name: 'tool', type: 'function', function: { name, description: SAMPLE, parameters } }],
  );
  return {
    succeeded,
    tools: succeeded && used(name),
    calls: succeeded && used(calls),
    argument: succeeded && used(calls) && used(argument),
    lastCall: succeeded && used(functions[count - 1]),
  };
}

function probeCapabilities(program: Node, source: string): Capabilities {
  const withObject = probeCalls(program, 1, true);
  const objectArguments = withObject.argument;
  const trials = objectArguments ? [withObject] : [probeCalls(program, 1, false)];
  if (!objectArguments && withObject.succeeded) trials.push(withObject);
  return Object.freeze({
    systemRole: probeSystemRole(program),
    tools: trials.every((trial) => trial.tools),
    toolCalls: trials.every((trial) => trial.calls),
    parallelToolCalls: probeCalls(program, 2, objectArguments).lastCall,
    ...probeContent(program),
    objectArguments,
    thinking: REASONING_MARKER.test(source),
  });
}
