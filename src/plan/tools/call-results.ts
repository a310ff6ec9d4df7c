/** What a history says of a call that failed or never ran. Saved histories hold these texts, so they must stay as they are. */
import type { Message, ToolMessage } from '../../template/messages.js';

export const NOT_RUN = 'The call was cancelled and did not run.';
export const DECLINED = 'The user declined this call, so it did not run.';

/** A result that tells the model what went wrong with its call. */
export function errorResult(id: string, problem: string): ToolMessage {
  return { role: 'tool', tool_call_id: id, content: `Error: ${problem}` };
}

export const isErrorResult = (result: ToolMessage | undefined): boolean =>
  typeof result?.content === 'string' && result.content.startsWith('Error: ');

export const saysNotRun = (result: Message | undefined): boolean =>
  result?.role === 'tool' && result.content === errorResult('', NOT_RUN).content;
