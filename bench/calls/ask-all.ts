import { withPage } from '../../e2e/support/with-page.js';
import buildLibrary from '../../scripts/build-library.js';
import type { Case } from './cases.js';
import { type Configuration, createAsker, type Setting } from './configurations.js';
import type { Results } from './results.js';
import { isRight } from './score.js';

interface Asking extends Setting {
  readonly configurations: readonly Configuration[];
  /** Answers again what is already answered. */
  readonly redo: boolean;
  readonly oneThread: boolean;
}

/** Puts each case to each configuration. They take turns on a case, so that other work on the machine slows them alike. */
export async function askAll(cases: readonly Case[], results: Results, asking: Asking): Promise<void> {
  const pending = cases
    .flatMap((testCase) => asking.configurations.map((configuration) => ({ testCase, configuration })))
    .filter(({ testCase, configuration }) => asking.redo || !results.get(configuration, testCase.id));
  if (pending.length === 0) return;
  await buildLibrary();
  await withPage(
    async (page, site) => {
      const ask = createAsker(page, site, asking);
      for (const { testCase, configuration } of pending) {
        const answer = await ask(configuration, testCase);
        results.set(configuration, testCase.id, answer);
        const verdict = isRight(testCase, answer) ? 'right' : 'wrong';
        console.log(`${testCase.id} ${configuration}: ${verdict} in ${answer.seconds.toFixed(1)} s`);
      }
    },
    { isolated: !asking.oneThread },
  );
}

export function oneOf<Choice extends string>(choices: readonly Choice[], given: string): Choice {
  const choice = choices.find((each) => each === given);
  if (!choice) throw new Error(`Expected one of ${choices.join(', ')}, not ${given}.`);
  return choice;
}
