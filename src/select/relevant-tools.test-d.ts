import { z } from 'zod';
import { type Tools, tool } from '../plan/tools/tool.js';
import type { Model } from '../run/model.js';
import { relevantTools } from './relevant-tools.js';

declare const model: Model;
declare const listed: Tools;

model.chat({ tools: relevantTools(listed, { limit: 8, always: ['any name'] }) });

const tools = { weather: tool({ input: z.object({ city: z.string() }) }), time: tool({}) };
const { pending } = model.chat({ tools: relevantTools(tools, { limit: 1 }) });
if (pending?.name === 'weather') pending.input.city satisfies string;

// @ts-expect-error: there is no such tool
relevantTools(tools, { limit: 1, always: ['wether'] });
