// Stands for `toolmask` in a guide's program. It is the built library, except that the test says which model loads,
// and that chats have a seed.
import * as toolmask from 'toolmask';
import { scriptedModel } from 'toolmask/test';

export const { tool } = toolmask;

export const createChat = (model, options) => toolmask.createChat(model, { seed: 1, ...options });

export async function loadModel(_source, options) {
  window.loads = (window.loads ?? 0) + 1;
  const { url, contextSize } = await window.startLoad();
  if (url) return toolmask.loadModel(url, options);
  options?.onProgress({ phase: 'download', loaded: 30, total: 120 });
  await window.finishLoad();
  return scriptedModel((request) => window.reply(request.prompt), { delay: 20, contextSize });
}
