/** Short ways to write messages and tools. */
export const user = (content) => ({ role: 'user', content });
export const system = (content) => ({ role: 'system', content });
export const assistant = (content, fields = {}) => ({ role: 'assistant', content, ...fields });
export const result = (content, fields = {}) => ({ role: 'tool', tool_call_id: 'call00001', content, ...fields });
export const textParts = (...texts) => texts.map((text) => ({ type: 'text', text }));
export const IMAGE = { type: 'image_url', image_url: { url: 'data:,' } };

export const calling = (name, input, fields = {}) =>
  assistant(null, {
    tool_calls: [{ id: 'call00001', type: 'function', function: { name, arguments: input } }],
    ...fields,
  });

export const definition = (name, description, properties = {}) => ({
  type: 'function',
  function: { name, description, parameters: { type: 'object', properties, required: Object.keys(properties) } },
});

export const joined = (parts) => parts.map((part) => part.text).join('');
export const literals = (parts) => parts.filter((part) => part.literal).map((part) => part.text);

/** How often a tokeniser would make the control token of a marker. */
export const controls = (parts, marker) =>
  parts.reduce((count, { text, literal }) => count + (literal ? 0 : text.split(marker).length - 1), 0);

/** The error that a function throws. */
export function thrownBy(run) {
  try {
    run();
  } catch (error) {
    return error;
  }
  throw new Error('Nothing was thrown');
}
