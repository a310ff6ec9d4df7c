import { CATEGORIES, type Case } from './cases.js';
import { CONFIGURATIONS, type Configuration } from './configurations.js';
import type { Results } from './results.js';
import { type Answer, isRight, isValid } from './score.js';

interface Graded extends Answer {
  testCase: Case;
  right: boolean;
  valid: boolean;
}

/** Prints the comparison over the cases that every configuration has answered, and tells whether toolmask met its targets. */
export function report(cases: readonly Case[], results: Results): boolean {
  const shared = cases.filter(({ id }) => CONFIGURATIONS.every((configuration) => results.get(configuration, id)));
  console.log(`\n${shared.length} of ${cases.length} cases are answered by every configuration.`);
  if (shared.length === 0) return false;
  const grade = (configuration: Configuration): Graded[] =>
    shared.map((testCase) => {
      const answer = results.get(configuration, testCase.id) as Answer;
      return { ...answer, testCase, right: isRight(testCase, answer), valid: isValid(testCase, answer) };
    });
  console.table(Object.fromEntries(CONFIGURATIONS.map((each) => [each, summarise(grade(each))])));

  const ours = grade('toolmask');
  const stock = grade('stock');
  for (const [index, { testCase, right, text }] of ours.entries()) {
    if (right || !stock[index].right) continue;
    console.log(`Only stock has ${testCase.id} right:\n  toolmask: ${text}\n  stock:    ${stock[index].text}`);
  }
  const rightCount = (graded: Graded[]): number => graded.filter(({ right }) => right).length;
  return attempts(ours).every(({ valid }) => valid) && rightCount(ours) >= rightCount(stock);
}

function summarise(graded: Graded[]): Record<string, string | number> {
  const share = (group: Graded[], key: 'right' | 'valid'): string =>
    `${group.filter((each) => each[key]).length}/${group.length}`;
  const inCategory = (category: string): Graded[] => graded.filter(({ testCase }) => testCase.category === category);
  const mean = (key: 'seconds' | 'writingSeconds' | 'promptTokens' | 'generatedTokens'): number =>
    Number((graded.reduce((sum, each) => sum + each[key], 0) / graded.length).toFixed(1));
  return {
    ...Object.fromEntries(CATEGORIES.map((category) => [category, share(inCategory(category), 'right')])),
    right: share(graded, 'right'),
    valid: share(attempts(graded), 'valid'),
    'cut off': graded.filter(({ finish }) => finish === 'cut-off').length,
    'tokens in': mean('promptTokens'),
    'tokens out': mean('generatedTokens'),
    's a case': mean('seconds'),
    's writing': mean('writingSeconds'),
  };
}

/** The finished turns that made calls, or that could not be read. */
function attempts(graded: Graded[]): Graded[] {
  return graded.filter(({ finish, calls }) => finish === 'malformed' || calls.length > 0);
}
