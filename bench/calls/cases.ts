import { readFileSync } from 'node:fs';

export const CATEGORIES = ['simple', 'multiple', 'parallel', 'irrelevance'] as const;

/** Prompts and heuristics are tuned on one half, so that the other says how they do on questions that are new. */
export const HALVES = ['tuning', 'held-out'] as const;

export interface ToolDefinition {
  name: string;
  description: string;
  parameters: Record<string, unknown>;
}

/** For each argument, the values that count as right. `''` among them means that it may be left out. */
export type Accepted = Record<string, unknown[]>;

export interface Case {
  id: string;
  category: (typeof CATEGORIES)[number];
  half: (typeof HALVES)[number];
  question: string;
  tools: ToolDefinition[];
  expected: { name: string; accepted: Accepted }[];
}

/** A line of the Berkeley Function Calling Leaderboard, joined with its answer. */
interface Line {
  id: string;
  question: { content: string }[][];
  function: { name: string; description: string; parameters: PythonSchema }[];
  ground_truth: Record<string, Accepted>[];
}

interface PythonSchema {
  type?: string;
  properties?: Record<string, PythonSchema>;
  items?: PythonSchema;
}

const JSON_TYPES: Record<string, string> = { dict: 'object', float: 'number', tuple: 'array' };

/** The cases, ordered so that any first few hold the categories in their true proportions. */
export function readCases(path: string): Case[] {
  const cases = readFileSync(path, 'utf8')
    .trim()
    .split('\n')
    .map((line) => toCase(JSON.parse(line)));
  return CATEGORIES.map((category) => cases.filter((each) => each.category === category))
    .flatMap((group) =>
      group.map((each, index) => ({
        each: { ...each, half: HALVES[index % 2] },
        position: (index + 0.5) / group.length,
      })),
    )
    .sort((a, b) => a.position - b.position)
    .map(({ each }) => each);
}

function toCase({ id, question, function: functions, ground_truth }: Line): Omit<Case, 'half'> {
  const category = CATEGORIES.find((name) => id.startsWith(name));
  if (!category) throw new Error(`The case ${id} is in no known category.`);
  return {
    id,
    category,
    question: question[0][0].content,
    tools: functions.map((tool) => ({ ...tool, parameters: toJsonSchema(tool.parameters) })),
    expected: ground_truth.flatMap((call) => Object.entries(call).map(([name, accepted]) => ({ name, accepted }))),
  };
}

function toJsonSchema(python: PythonSchema): Record<string, unknown> {
  const { type, properties, items } = python;
  const schema: Record<string, unknown> = { ...python };
  if (type === 'any') delete schema.type;
  else if (type) schema.type = JSON_TYPES[type] ?? type;
  if (items) schema.items = toJsonSchema(items);
  if (properties) {
    schema.properties = Object.fromEntries(Object.entries(properties).map(([key, each]) => [key, toJsonSchema(each)]));
  }
  return schema;
}
