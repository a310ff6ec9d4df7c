// How often assistants that were written from the manual leave their records right, on Granite 4.0 350M. The conversations
// are model-labelled, and were written without sight of the tools. Tune on the school and the vet, and report the bakery.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { oneOf } from './calls/ask-all.js';
import { HOLD_OPTIONS, hold, report } from './conversations/hold.js';
import { type Conversation, judge, type Row } from './trades/conversation.js';
import type { Outcome, Trial } from './trades/page.js';

const APPS = ['bakery', 'school', 'vet'] as const;
/** Of the bakery's 50. */
const TARGETS = { leastRight: 40, mostHarmful: 2 };

const { values } = parseArgs({ options: { app: { type: 'string', default: 'bakery' }, ...HOLD_OPTIONS } });
const { app: name, ...options } = values;
const app = oneOf(APPS, name);

const read = <Line>(name: string): Line[] =>
  readFileSync(join(import.meta.dirname, `trades/${app}-${name}.jsonl`), 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));

const data: Record<string, Row[]> = {};
for (const { table, ...row } of read<Row & { table: string }>('records')) data[table] = [...(data[table] ?? []), row];

const held = await hold<Trial, Outcome>(
  read<Conversation>('conversations').map((conversation) => ({ ...conversation, app, data })),
  {
    file: `trades/${app}.json`,
    script: join(import.meta.dirname, 'trades/page.ts'),
    today: new Date('2027-03-10T09:00'),
    ...options,
  },
);
const { right, harmful } = report(held.map((each) => ({ ...each, ...judge(each, data, each.after) })));
if (app === 'bakery' && (right < TARGETS.leastRight || harmful > TARGETS.mostHarmful)) process.exitCode = 1;
