import { readdirSync, readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { corpusPath, NO_CORPUS } from '../../scripts/corpus.js';
import { detectFormat } from '../formats/detect.js';
import { parseTemplate } from '../formats/parse-template.js';
import { SAMPLES } from '../formats/testing/samples.js';
import { acceptsText } from '../mask/testing/walk.js';
import { compilePlan } from './plan.js';
import { callMessage, object, read, resultMessage, STRING } from './testing/turns.js';

const folder = corpusPath('templates', 'templates');
const files = folder ? readdirSync(folder).sort() : [];
const load = (file) => parseTemplate(readFileSync(`${folder}/${file}`, 'utf8'), { bosToken: '<s>', eosToken: '</s>' });

const tools = {
  get_weather: { description: 'Gets the weather.', input: object({ city: STRING, days: { type: 'integer' } }) },
  get_time: { input: object({ zone: STRING }) },
  never_called: { description: 'Stays unused.', input: object({ unused_key: { type: ['string', 'null'] } }) },
  no_arguments: {},
};
const SYSTEM = { role: 'system', content: 'Be brief.' };
const user = (content) => ({ role: 'user', content });

test.skipIf(folder)('the templates of real models', ({ skip }) => skip(NO_CORPUS));

describe.runIf(folder)('the templates of real models', () => {
  test('each has its format', async () => {
    const table = files.map((file) => `${detectFormat(load(file))}\t${file}\n`).sort();
    await expect(table.join('')).toMatchFileSnapshot('testing/detected-formats.tsv');
  });

  describe.each(files)('%s', (file) => {
    test('completes a tool round trip', () => {
      const plan = compilePlan({ template: load(file), tools });
      const messages = [SYSTEM, user('How is it there?')];
      const first = plan.createTurn({ messages, thinking: false });
      const output = SAMPLES.find(({ name }) => name === plan.format).one;
      expect(acceptsText(first.automaton, output)).toBe(true);

      const [{ id, name, input }] = read(first, output).calls;
      const { prompt } = plan.createTurn({
        messages: [...messages, callMessage([id, name, input]), resultMessage(id, 'sunny')],
      });
      for (const text of ['never_called', 'Stays unused.', 'unused_key', 'How is it there?'])
        expect(prompt).toContain(text);
      expect(prompt).toMatch(/get_weather.*Paris.*sunny/s);
    });

    test.each(['auto', 'envelope'])('loses nothing of an untidy history, in format %s', (format) => {
      const messages = [
        SYSTEM,
        { role: 'assistant', content: 'said_1' },
        user('said_2'),
        user('said_3'),
        callMessage(['call_a', 'get_time', { zone: 'zone_1' }], ['call_b', 'get_time', { zone: 'zone_2' }]),
        resultMessage('call_b', 'result_2'),
        resultMessage('call_a', 'result_1'),
        user('said_4'),
        { role: 'system', content: 'said_5' },
        callMessage(['call_a', 'get_time', { zone: 'zone_3' }]),
        resultMessage('call_a', 'result_3'),
        { role: 'assistant', content: 'said_6' },
        user('said_7'),
      ];
      const { prompt } = compilePlan({ template: load(file), tools, format }).createTurn({ messages });
      const found = (kind) => prompt.match(new RegExp(`(?<=${kind}_)\\d`, 'g'))?.join('');
      expect(['said', 'zone', 'result'].map(found)).toEqual(['1234567', '123', '123']);
      expect(prompt).toContain('Be brief.');
    });
  });
});
