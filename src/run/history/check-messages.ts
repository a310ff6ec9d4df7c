import { ToolmaskError } from '../../errors.js';
import { isObject } from '../../schema/json.js';
import type { Content, ContentPart, Message, UserMessage } from '../../template/messages.js';

const ROLES = ['system', 'developer', 'user', 'assistant', 'tool'];

const invalid = (message: string) => new ToolmaskError('invalid-message', message);

function isPart(part: unknown): part is ContentPart {
  if (!isObject(part)) return false;
  if (part.type === 'text') return typeof part.text === 'string';
  return part.type === 'image_url' && isObject(part.image_url) && typeof part.image_url.url === 'string';
}

/** Checks what the app has passed to `send`, and makes a message of a copy of it. */
export function userMessage(content: Content, takesImages: boolean): UserMessage {
  if (typeof content === 'string') return { role: 'user', content };
  if (!Array.isArray(content) || content.length === 0 || !content.every(isObject)) {
    throw invalid('A message must be a string or a list of content parts.');
  }
  if (!content.every(isPart)) {
    const shapes = "{ type: 'text', text } or { type: 'image_url', image_url: { url } }";
    throw new ToolmaskError('unsupported-content', `A content part must be ${shapes}.`);
  }
  const message: UserMessage = { role: 'user', content: JSON.parse(JSON.stringify(content)) };
  if (!takesImages) refuseImages(message);
  return message;
}

export function refuseImages({ content }: Message): void {
  if (!Array.isArray(content) || content.every((part) => part.type !== 'image_url')) return;
  throw new ToolmaskError('unsupported-content', 'This model takes no images. Load a vision model with its projector.');
}

/** Checks what the loop itself relies on. Content and other fields are for `checkConversation`. */
export function checkMessages(messages: readonly Message[]): readonly Message[] {
  if (!Array.isArray(messages)) throw invalid('The history must be an array of messages.');
  for (const [index, message] of (messages as unknown[]).entries()) {
    if (!isObject(message) || !ROLES.includes(message.role as string)) {
      throw invalid(`Message ${index} must be an object whose \`role\` is one of ${ROLES.join(', ')}.`);
    }
    const calls = message.tool_calls ?? [];
    if (!Array.isArray(calls) || !calls.every((call) => typeof call?.function?.name === 'string')) {
      throw invalid(`The \`tool_calls\` of message ${index} must be a list of { id, function: { name, arguments } }.`);
    }
    if (calls.some(({ fields }) => fields && !(fields.version === 1 && fields.values && Array.isArray(fields.open)))) {
      throw invalid(`A call of message ${index} has \`fields\` that this release cannot read. Store them unchanged.`);
    }
  }
  return [...messages];
}
