import { createChat, loadModel, tool } from 'toolmask';

/** Has a model call one tool, and tells what the handler got. */
export async function maskedCall(modelUrl) {
  const inputs = [];
  const loading = loadModel(modelUrl);
  const setLamp = tool({
    input: {
      type: 'object',
      properties: { room: { enum: ['hall', 'attic'] }, level: { type: 'integer', minimum: 1, maximum: 9 } },
      required: ['room', 'level'],
    },
    execute: (input) => inputs.push(input),
  });
  const chat = createChat(loading, { tools: { set_lamp: setLamp } });
  const options = { toolChoice: 'required', thinking: false, maxCalls: 1, maxTurns: 1, maxRetries: 0, seed: 1 };
  const { error } = await chat.send('Light the hall.', options).result;
  await (await loading).dispose();
  if (inputs.length === 0) throw error;
  return inputs;
}

/** Runs the call on the model that the page's address names, and gives the text to show. */
export function outcome() {
  return maskedCall(new URLSearchParams(location.search).get('model')).then(JSON.stringify, String);
}
