import { auroc, mean, round, sum } from '../statistics.js';
import { CATEGORIES, type Case } from './cases.js';
import type { Configuration } from './configurations.js';
import type { Results } from './results.js';
import { type Answer, isRight, isRightCall, isValid } from './score.js';

const TARGETS = { tokensPerStep: 3, auroc: 0.75, timesAsFast: 6, selectionLoss: 0.05 };

interface Graded extends Answer {
  testCase: Case;
  right: boolean;
  valid: boolean;
}

/** Prints the comparison, and tells whether toolmask met every target that these configurations can show. */
export function report(cases: readonly Case[], results: Results, configurations: readonly Configuration[]): boolean {
  const grade = (configuration: Configuration): Graded[] =>
    cases.map((testCase) => {
      const answer = results.get(configuration, testCase.id) as Answer;
      return { ...answer, testCase, right: isRight(testCase, answer), valid: isValid(testCase, answer) };
    });
  const graded = Object.fromEntries(configurations.map((each) => [each, grade(each)]));
  console.table(Object.fromEntries(configurations.map((each) => [each, summarise(graded[each])])));

  const { toolmask, stock, selected } = graded as Partial<Record<Configuration, Graded[]>>;
  if (!toolmask) return true;
  const rightShare = (group: Graded[]): number => mean(group.map(({ right }) => Number(right)));
  const seconds = (group: Graded[]): number => sum(group.map((each) => each.seconds));
  const checks = {
    'every call is valid': toolmask.every(({ calls, valid }) => calls.length === 0 || valid),
    [`${TARGETS.tokensPerStep} tokens a step`]: tokensPerStep(toolmask) >= TARGETS.tokensPerStep,
    [`an AUROC of ${TARGETS.auroc}`]: confidenceAuroc(toolmask) >= TARGETS.auroc,
    ...(stock && {
      'as many right as stock': rightShare(toolmask) >= rightShare(stock),
      [`${TARGETS.timesAsFast} times as fast as stock`]: seconds(stock) / seconds(toolmask) >= TARGETS.timesAsFast,
    }),
    ...(selected && {
      'as many right with all tools, within 5 points':
        rightShare(selected) >= rightShare(toolmask) - TARGETS.selectionLoss,
    }),
  };
  for (const [target, isMet] of Object.entries(checks)) console.log(`${isMet ? 'Met' : 'Missed'}: ${target}.`);
  return Object.values(checks).every(Boolean);
}

function summarise(graded: Graded[]): Record<string, string | number> {
  const share = (group: Graded[], key: 'right' | 'valid'): string =>
    `${group.filter((each) => each[key]).length}/${group.length}`;
  const inCategory = (category: string): Graded[] => graded.filter(({ testCase }) => testCase.category === category);
  const average = (key: 'seconds' | 'writingSeconds' | 'promptTokens' | 'generatedTokens'): number =>
    round(mean(graded.map((each) => each[key])));
  const attempts = graded.filter(({ finish, calls }) => finish === 'malformed' || calls.length > 0);
  return {
    ...Object.fromEntries(CATEGORIES.map((category) => [category, share(inCategory(category), 'right')])),
    right: share(graded, 'right'),
    valid: share(attempts, 'valid'),
    'tokens in': average('promptTokens'),
    out: average('generatedTokens'),
    's a case': average('seconds'),
    's writing': average('writingSeconds'),
    ...(graded[0].steps !== undefined && {
      'tokens a step': round(tokensPerStep(graded)),
      AUROC: round(confidenceAuroc(graded)),
    }),
  };
}

function tokensPerStep(graded: Graded[]): number {
  const calling = graded.filter(({ calls }) => calls.length > 0);
  return sum(calling.map(({ generatedTokens }) => generatedTokens)) / sum(calling.map(({ steps = 0 }) => steps));
}

function confidenceAuroc(graded: Graded[]): number {
  const of = (right: boolean): number[] =>
    graded.flatMap(({ testCase, calls }) =>
      calls.flatMap((call) => (isRightCall(testCase, call) === right ? (call.confidence ?? []) : [])),
    );
  return auroc(of(true), of(false));
}
