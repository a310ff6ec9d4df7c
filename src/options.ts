/**
 * Checks the options that apps pass, since many have no compiler to do it. Each public function has a table with one
 * rule for each of its options. An option that is not in the table is refused by name, with a guess at what was meant,
 * so that no misspelt option is ever ignored.
 */
import editDistance from 'leven';
import { ToolmaskError } from './errors.js';

/** What an option must be: in words, as a test, and, if it may be an object, as rules for that object's fields. */
export type Rule = readonly [expected: string, fits: (value: unknown) => boolean, fields?: Rules];

/** One rule for each option, so that the compiler notices an option that has none. */
export type Rules<Options = Record<string, unknown>> = { readonly [Name in keyof Options]-?: Rule };

const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

export const BOOLEAN: Rule = ['true or false', (value) => typeof value === 'boolean'];
export const STRING: Rule = ['a string', (value) => typeof value === 'string'];
export const STRINGS: Rule = ['an array of strings', (value) => Array.isArray(value) && [...value].every(STRING[1])];
export const FUNCTION: Rule = ['a function', (value) => typeof value === 'function'];
export const OBJECT: Rule = ['an object', isRecord];
export const NUMBER_FROM_ZERO: Rule = ['a number from 0', (value) => Number.isFinite(value) && (value as number) >= 0];
export const SIGNAL: Rule = ['an AbortSignal, such as `controller.signal`', (value) => value instanceof AbortSignal];

/** For an option whose value is checked where it is used, with a better message than a rule could give. */
export const ANYTHING: Rule = ['anything', () => true];

export const wholeNumber = (least: number): Rule => [
  `a whole number from ${least}`,
  (value) => Number.isSafeInteger(value) && (value as number) >= least,
];

export const oneOf = (...choices: unknown[]): Rule => [
  choices.map(shown).join(' or '),
  (value) => choices.includes(value),
];

export const either = (first: Rule, second: Rule): Rule => [
  `${first[0]}, or ${second[0]}`,
  (value) => first[1](value) || second[1](value),
  first[2] ?? second[2],
];

/** Other libraries' names for our options, where the spelling gives no hint. */
const FOREIGN_NAMES: Readonly<Record<string, RegExp>> = {
  signal: /^abort/,
  maxTokens: /^max.*tokens$|predict$/,
  maxTurns: /^maxsteps$|^stopwhen$/,
  thinking: /reasoning|thinking/,
  system: /^system|^instructions$/,
  messages: /^history$|messages$/,
  contextSize: /ctx$|^context/,
  onProgress: /progress/,
  input: /schema$|^parameters$/,
  execute: /^(handler|run|func)$/,
  needsApproval: /approval|confirm/,
};

const folded = (name: string) => name.toLowerCase().replace(/[-_ ]/g, '');

/**
 * The name that `given` is most likely a misspelling of, if any is near. Case, hyphens and underscores cost nothing,
 * and one letter in three may be wrong.
 */
export function nearestName(given: string, names: Iterable<string>): string | undefined {
  let nearest: string | undefined;
  let least = Math.floor(given.length / 3) + 1;
  for (const name of names) {
    const distance = editDistance(folded(given), folded(name));
    if (distance < least) [nearest, least] = [name, distance];
  }
  return nearest;
}

/**
 * Checks the options of a public function, and refuses any that the rules do not name. It returns those that are
 * neither `undefined` nor `null`, so that spreading them never unsets a default.
 */
export function checkOptions<Options extends object>(
  options: Options | undefined,
  rules: Rules<NoInfer<Options>>,
  code: 'invalid-option' | 'invalid-tool' = 'invalid-option',
): Partial<Options> {
  const invalid = (message: string) => new ToolmaskError(code, message);

  function check(given: Record<string, unknown>, known: Rules, path: string): void {
    // Inherited names count too, so that a signal passed in the place of the options is noticed.
    for (const name in given) {
      if (!Object.hasOwn(known, name) && given[name] !== undefined) {
        throw invalid(`There is no option \`${path}${name}\`. ${adviceFor(name, Object.keys(known))}`);
      }
    }
    for (const [name, value] of Object.entries(pickOptions(given, known))) {
      const [expected, fits, fields] = known[name];
      if (fields && isRecord(value)) check(value, fields, `${path}${name}.`);
      if (!fits(value)) throw invalid(`\`${path}${name}\` must be ${expected}, not ${shown(value)}.`);
    }
  }

  const given: unknown = options ?? {};
  if (!isRecord(given)) throw invalid(`Options must be an object, not ${shown(given)}.`);
  check(given, rules, '');
  return pickOptions<Options>(given as Options, rules);
}

/** The options that the rules name and that are set, for handing on to a function that takes no others. */
export function pickOptions<Options extends object>(
  options: NoInfer<Options>,
  rules: Rules<Options>,
): Partial<Options> {
  const entries = Object.keys(rules).map((name) => [name, options[name as keyof Options]]);
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined && value !== null));
}

function adviceFor(unknown: string, names: string[]): string {
  const meant = names.find((name) => FOREIGN_NAMES[name]?.test(folded(unknown))) ?? nearestName(unknown, names);
  return meant ? `Did you mean \`${meant}\`?` : `The options are: ${names.join(', ')}.`;
}

function shown(value: unknown): string {
  if (typeof value === 'string') return JSON.stringify(value);
  if (typeof value === 'function') return 'a function';
  if (Array.isArray(value)) return 'an array';
  return isRecord(value) ? `an object with the keys [${Object.keys(value).join(', ')}]` : String(value);
}
