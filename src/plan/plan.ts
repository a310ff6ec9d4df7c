/**
 * A plan joins a chat template, a set of tools and a format. It does once the work that holds for a whole conversation,
 * such as analysing the tools' schemas (tools/), and then makes a turn for each reply of the model.
 *
 * A turn is three things that must agree with each other: the prompt, which shows the tools and the history (prompt/);
 * the automaton, which says what the model may write (grammar/); and the reader, which parses what it wrote (read/).
 * The automaton and the reader both follow from one `TurnRules`, so whatever the mask admits can be read.
 *
 * A model with no tool syntax of its own is given the "envelope", our own format, in which a whole turn is one JSON
 * object that holds either calls or text.
 */
import { OPEN_AUTOMATON } from '../automaton/compile/any-text.js';
import { NOTHING } from '../automaton/grammar.js';
import { ToolmaskError } from '../errors.js';
import { formatOf } from '../formats/detect.js';
import { ENVELOPE } from '../formats/families/envelope.js';
import { FORMATS, type FormatName } from '../formats/family-list.js';
import type { Format } from '../formats/format.js';
import { spell } from '../formats/wording.js';
import { describeEnvelope } from '../formats/write/instructions.js';
import { ANYTHING, BOOLEAN, checkOptions, type Rules, STRING } from '../options.js';
import { getOrMake } from '../schema/memo.js';
import type { ValueNode } from '../schema/normal-form/normal-form.js';
import { joinParts, type Message, type PromptPart } from '../template/messages.js';
import type { ChatTemplate } from '../template/template.js';
import { createAutomatonCache } from './grammar/automaton-cache.js';
import {
  type Framing,
  framingOf,
  framingWords,
  type ReasoningStart,
  startReasoning,
  THINKING,
  type Thinking,
  thinkingSwitch,
} from './grammar/framing.js';
import { turnAutomaton } from './grammar/reasoning-room.js';
import { sampleCalls } from './grammar/sample-calls.js';
import { turnGrammar } from './grammar/turn-grammar.js';
import { type CallRules, callRules, excludesText, type ToolChoice, type TurnRules } from './grammar/turn-rules.js';
import { writePrompt } from './prompt/write-prompt.js';
import { TurnReader } from './read/reader.js';
import { checkTools, type PlannedTool, planTool, type ToolReportEntry } from './tools/planned-tool.js';
import type { Tools } from './tools/tool.js';
import type { Turn } from './turn.js';

export interface PlanOptions {
  template: ChatTemplate;
  tools?: Tools;
  /** By default, the format that the template belongs to. */
  format?: FormatName | 'auto';
  /** Lets the model refuse, in a way that the app can tell from an answer. It needs the envelope. */
  refusals?: boolean;
}

export interface TurnOptions {
  /** The whole conversation, with its system message. */
  messages: readonly Message[];
  toolChoice?: ToolChoice;
  maxCalls?: number;
  thinking?: Thinking;
  /** @internal The start of the answer, from which the model goes on. The plan must not use the envelope. */
  begun?: string;
  /** @internal What the mask admits for each tool with `fields`, in this turn. The prompt does not change with it. */
  narrowed?: ReadonlyMap<string, ValueNode>;
}

export interface Plan {
  readonly format: FormatName;
  /** The keywords that the mask leaves to the validator. */
  readonly report: readonly ToolReportEntry[];
  createTurn(options: TurnOptions): Turn;
}

interface Settings {
  readonly format: Format<FormatName>;
  readonly enveloped: boolean;
  readonly refusals: boolean;
}

const PLAN_RULES: Rules<PlanOptions> = { template: ANYTHING, tools: ANYTHING, format: ANYTHING, refusals: BOOLEAN };

const TURN_RULES: Rules<TurnOptions> = {
  messages: ANYTHING,
  toolChoice: [ANYTHING[0], ANYTHING[1], { name: ANYTHING }],
  maxCalls: ANYTHING,
  thinking: THINKING,
  narrowed: ANYTHING,
  begun: STRING,
};

/**
 * The last plan of each template. A chat may ask for its tools afresh before each turn, and they are nearly always the
 * same.
 */
const latest = new WeakMap<ChatTemplate, { inputs: unknown[]; plan: Plan }>();

/**
 * Works out how a template's model is offered these tools and how it calls them.
 *
 * @example
 * const plan = compilePlan({ template: parseTemplate(source), tools: { getWeather } });
 * const turn = plan.createTurn({ messages: [{ role: 'user', content: 'Is it raining in Oslo?' }] });
 * const reader = turn.createReader();
 * reader.feed(await generate(turn.prompt, turn.automaton));
 * const outcome = reader.complete();
 */
export function compilePlan(options: PlanOptions): Plan {
  const { template, tools, format: wanted, refusals } = checkOptions(options, PLAN_RULES);
  if (typeof template?.source !== 'string') {
    throw new ToolmaskError('invalid-option', '`template` must come from parseTemplate() or be a model.template.');
  }
  const checked = checkTools(tools ?? {});
  const format = chooseFormat(template, wanted ?? 'auto', Boolean(refusals));
  // A model with no tool syntax needs no envelope for a plain chat.
  const enveloped = format === ENVELOPE && Boolean(checked.length > 0 || refusals || wanted === 'envelope');

  const inputs = [format, enveloped, refusals, ...checked.flatMap(Object.values)];
  const last = latest.get(template);
  if (last?.inputs.length === inputs.length && inputs.every((input, at) => input === last.inputs[at])) return last.plan;
  const planned = checked.map((tool) => planTool(tool, format));
  const plan = createPlan(template, planned, { format, enveloped, refusals: Boolean(refusals) });
  latest.set(template, { inputs, plan });
  return plan;
}

function chooseFormat(template: ChatTemplate, wanted: FormatName | 'auto', refusals: boolean): Format<FormatName> {
  const family = formatOf(template);
  const format = wanted === 'auto' ? family : [family, ...FORMATS].find(({ name }) => name === wanted);
  if (format) return refusals ? ENVELOPE : format;
  const names = [...new Set(FORMATS.map(({ name }) => name))].join(', ');
  throw new ToolmaskError('invalid-option', `There is no format "${wanted}". Leave it out, or use one of: ${names}.`);
}

function answerStart({ answer }: Framing, text: string): PromptPart[] {
  return [...(answer ? [{ text: spell(answer.open), literal: false }] : []), { text, literal: true }];
}

function createPlan(template: ChatTemplate, tools: readonly PlannedTool[], settings: Settings): Plan {
  const { format, enveloped, refusals } = settings;
  const framing = framingOf(template, format);
  const report = tools.flatMap((tool) => tool.report);
  const cached = createAutomatonCache(report);
  const definitions = tools.map((tool) => tool.definition);
  const offered = enveloped ? { instructions: describeEnvelope(definitions, refusals) } : { definitions };
  const forms = enveloped || tools.length > 0 ? format.forms : [];
  const isPlainChat = forms.length === 0;
  // A model may answer in control tokens of its own, as those that mark boxes in an image do.
  const openExcept = isPlainChat ? framingWords(framing) : undefined;
  const insideAnswer = { ...framing, answer: framing.answer && { ...framing.answer, open: NOTHING } };
  const parallel = format.forms.some((form) => form.separator);

  const narrowedPlans = new WeakMap<object, Plan>();
  const narrowedPlan = (nodes: ReadonlyMap<string, ValueNode>): Plan =>
    getOrMake(narrowedPlans, nodes, () => {
      const held = tools.map((tool) => (nodes.has(tool.name) ? planTool(tool, format, nodes.get(tool.name)) : tool));
      return createPlan(template, held, settings);
    });

  function createTurn(options: TurnOptions): Turn {
    const { toolChoice, maxCalls, begun, narrowed, ...others } = checkOptions(options, TURN_RULES);
    if (narrowed?.size) return narrowedPlan(narrowed).createTurn({ ...options, narrowed: undefined });
    // Reasoning comes before an answer, so it is too late for that once one has begun.
    const thinking = begun ? false : others.thinking;
    const asked = callRules(tools, toolChoice ?? 'auto', maxCalls ?? Infinity);
    const prompt = writePrompt({
      template,
      format,
      messages: options?.messages,
      ...offered,
      enveloped,
      thinking: thinkingSwitch(thinking),
    });

    function turnUnder(calls: CallRules): Turn {
      // Where free text may come first, so may reasoning that the template never mentions.
      const mayBeText = !enveloped && !excludesText(calls);
      const { parts: opening, start } = startReasoning(prompt.parts, framing, thinking, mayBeText);
      const parts = begun ? [...opening, ...answerStart(framing, begun)] : opening;
      const rules: TurnRules = { ...calls, framing: begun ? insideAnswer : framing, start, forms, enveloped, refusals };
      const kind = [toolChoice ?? 'auto', calls.callable.length, calls.first, calls.maxCalls, Boolean(begun)];
      const compile = (at: ReasoningStart) =>
        cached([kind, at], () => turnGrammar({ ...rules, start: at }), openExcept);
      const steering: Turn['steering'] = {
        sampleCalls: () => sampleCalls(rules),
        holdTo: (name, isDue) =>
          turnUnder(name === null ? { ...calls, callable: [] } : { ...calls, first: { name, isDue } }),
      };
      return {
        prompt: joinParts(parts),
        parts,
        stop: framing.stop,
        images: prompt.images,
        automaton: isPlainChat && thinking === true ? OPEN_AUTOMATON : turnAutomaton(start, compile),
        ...(calls.callable.length > 0 && { steering }),
        createReader: () => new TurnReader(rules),
      };
    }
    return turnUnder(parallel ? asked : { ...asked, maxCalls: 1 });
  }
  return { format: format.name, report, createTurn };
}
