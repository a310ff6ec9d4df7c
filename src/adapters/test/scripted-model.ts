import { parseTemplate } from '../../formats/parse-template.js';
import { createModel, type Model } from '../../run/model.js';
import type { ScriptedEngine } from './scripted-engine.js';

/** ChatML with Hermes calls and reasoning, kept short so that recorded prompts are easy to read. */
const TEMPLATE = `{% if tools %}<|im_start|>tools
{% for tool in tools %}{{ tool.function | tojson }}
{% endfor %}<|im_end|>
{% endif %}{% for message in messages %}<|im_start|>{{ message.role }}
{{ message.content }}{% for call in message.tool_calls %}<tool_call>{{ call.function | tojson }}</tool_call>{% endfor %}<|im_end|>
{% endfor %}<|im_start|>assistant
{% if enable_thinking is false %}<think></think>{% endif %}`;

/** The real chat, loop and validator over a scripted engine. */
export function createScriptedModel(engine: ScriptedEngine, images = false): Model {
  const { contextSize } = engine;
  return createModel({
    engine,
    template: parseTemplate(TEMPLATE),
    info: {
      name: 'scripted',
      device: 'cpu',
      gpuLayers: 0,
      threads: 1,
      build: 'default',
      contextSize,
      stored: false,
      images,
    },
    dispose: async () => engine.close(),
  });
}
