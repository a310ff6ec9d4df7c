const CITY = '{"city": "Paris", "days": 2}';
const ZONE = '{"zone": "CET"}';
const WEATHER = `{"name": "get_weather", "arguments": ${CITY}}`;
const TIME = `{"name": "get_time", "arguments": ${ZONE}}`;

/** Calls that open, join and close as given: the weather call alone, and with the time call after it. */
const calls = (open, first, separator, second, close = '') => ({
  one: open + first + close,
  two: open + first + separator + second + close,
});

const gemma = (open, q, close) =>
  calls(
    '',
    `${open}call:get_weather{city:${q}Paris${q},days:2}${close}`,
    '',
    `${open}call:get_time{zone:${q}CET${q}}${close}`,
  );

const glm = (n) => {
  const pair = (key, value) => `<arg_key>${key}</arg_key>${n}<arg_value>${value}</arg_value>${n}`;
  const weather = `<tool_call>get_weather${n}${pair('city', 'Paris')}${pair('days', 2)}</tool_call>`;
  return calls('', weather, n, `<tool_call>get_time${n}${pair('zone', 'CET')}</tool_call>`);
};

const deepSeek = (call, separator) =>
  calls('<｜tool▁calls▁begin｜>', call('get_weather', CITY), separator, call('get_time', ZONE), '<｜tool▁calls▁end｜>');

/**
 * Each family as its models write it, spelled out apart from the declarations. `signs` is what a template of the
 * family holds. `one` is the weather call in its usual spelling, and `two` adds the time call, if the family has parallel
 * calls. `others` lists more ways to write `one`. `title` tells apart two entries of one format.
 */
export const SAMPLES = [
  {
    name: 'hermes',
    signs: '<tool_call> </think>',
    ...calls('', `<tool_call>\n${WEATHER}\n</tool_call>`, '\n', `<tool_call>\n${TIME}\n</tool_call>`),
    others: ['<tool_call>{"name":"get_weather","arguments":{"days":2,"city":"Paris"}}</tool_call>'],
  },
  {
    name: 'qwen-xml',
    signs: '<tool_call> <function=',
    ...calls(
      '',
      '<tool_call>\n<function=get_weather>\n<parameter=city>\nParis\n</parameter>\n<parameter=days>\n2\n</parameter>\n</function>\n</tool_call>',
      '\n',
      '<tool_call>\n<function=get_time>\n<parameter=zone>\nCET\n</parameter>\n</function>\n</tool_call>',
    ),
  },
  {
    name: 'minicpm5',
    signs: '<function name=" <param name="',
    ...calls(
      '',
      '<function name="get_weather"><param name="city">Paris</param><param name="days">2</param></function>',
      '\n',
      '<function name="get_time"><param name="zone">CET</param></function>',
    ),
    others: [
      '<function name="get_weather">\n<param name="city"><![CDATA[Paris]]></param>\n<param name="days">2</param>\n</function>',
    ],
  },
  {
    name: 'llama-3',
    signs: '<|start_header_id|>ipython',
    one: `{"name": "get_weather", "parameters": ${CITY}}`,
    others: [`<|python_tag|>{"name": "get_weather", "parameters": ${CITY}}`],
  },
  {
    name: 'deepseek-v3',
    signs: '<｜tool▁calls▁begin｜> ```json',
    ...deepSeek(
      (name, json) =>
        `<｜tool▁call▁begin｜>function<｜tool▁sep｜>${name}\n\`\`\`json\n${json}\n\`\`\`<｜tool▁call▁end｜>`,
      '\n',
    ),
  },
  {
    name: 'deepseek-v3.1',
    signs: '<｜tool▁calls▁begin｜>',
    ...deepSeek((name, json) => `<｜tool▁call▁begin｜>${name}<｜tool▁sep｜>${json}<｜tool▁call▁end｜>`, ''),
  },
  { name: 'gemma-4', signs: "'<|tool_call>call:'", ...gemma('<|tool_call>', '<|"|>', '<tool_call|>') },
  {
    name: 'functiongemma',
    signs: '<start_function_call>',
    ...gemma('<start_function_call>', '<escape>', '<end_function_call>'),
  },
  {
    name: 'lfm2',
    signs: 'List of tools: [',
    ...calls(
      '<|tool_call_start|>[',
      'get_weather(city="Paris", days=2)',
      ', ',
      'get_time(zone="CET")',
      ']<|tool_call_end|>',
    ),
    others: ["<|tool_call_start|>[get_weather(days=2,city='Paris')]<|tool_call_end|>"],
  },
  {
    name: 'mistral-nemo',
    signs: '[TOOL_CALLS]',
    others: [`[TOOL_CALLS] [${WEATHER}]`],
    ...calls(
      '[TOOL_CALLS][',
      `${WEATHER.slice(0, -1)}, "id": "call00000"}`,
      ', ',
      `${TIME.slice(0, -1)}, "id": "call00001"}`,
      ']',
    ),
  },
  {
    name: 'mistral-small',
    signs: '[TOOL_CALLS] [CALL_ID] [ARGS]',
    ...calls(
      '',
      `[TOOL_CALLS]get_weather[CALL_ID]call00000[ARGS]${CITY}`,
      '',
      `[TOOL_CALLS]get_time[CALL_ID]call00001[ARGS]${ZONE}`,
    ),
  },
  {
    name: 'ministral',
    signs: '[TOOL_CALLS] [ARGS] [/THINK]',
    ...calls('', `[TOOL_CALLS]get_weather[ARGS]${CITY}`, '', `[TOOL_CALLS]get_time[ARGS]${ZONE}`),
  },
  {
    name: 'kimi-k2',
    signs: '<|tool_calls_section_begin|> <|tool_call_begin|>',
    ...calls(
      '<|tool_calls_section_begin|>',
      `<|tool_call_begin|>functions.get_weather:0<|tool_call_argument_begin|>${CITY}<|tool_call_end|>`,
      '',
      `<|tool_call_begin|>functions.get_time:1<|tool_call_argument_begin|>${ZONE}<|tool_call_end|>`,
      '<|tool_calls_section_end|>',
    ),
  },
  { name: 'firefunction', signs: ' functools[', ...calls(' functools[', WEATHER, ', ', TIME, ']') },
  { name: 'granite', signs: '<|start_of_role|> <|tool_call|>', ...calls('<|tool_call|>[', WEATHER, ', ', TIME, ']') },
  {
    name: 'phi-4',
    signs: '<|tool|>',
    ...calls('<|tool_call|>[', WEATHER, ', ', TIME, ']<|/tool_call|>'),
    others: [`<|tool_call|>${WEATHER}<|/tool_call|>`, `functools[${WEATHER}]`],
  },
  {
    name: 'gpt-oss',
    signs: '<|channel|> <|end|>',
    one: ` to=functions.get_weather<|channel|>commentary json<|message|>${CITY}`,
    others: [
      `<|channel|>commentary to=functions.get_weather <|constrain|>json<|message|>${CITY}<|call|>`,
      `<|channel|>analysis to=functions.get_weather<|message|>${CITY}`,
      `<|channel|>commentary to=functions.get_weather json<|message|>${CITY}`,
    ],
  },
  { name: 'glm', title: 'glm 4.6', signs: '<arg_key> </arg_key>\n<arg_value>', ...glm('\n') },
  { name: 'glm', title: 'glm 4.7', signs: '<arg_key>', ...glm('') },
  { name: 'envelope', signs: '', ...calls('{"tool_calls": [', WEATHER, ', ', TIME, ']}') },
].map((sample) => ({ title: sample.name, two: undefined, others: [], ...sample }));

const CHATML =
  "{% for m in messages %}{{ '<|im_start|>' + m.role + '\\n' + m.content + '<|im_end|>\\n' }}{% endfor %}{{ '<|im_start|>assistant\\n' }}";

/** ChatML that is detected as a family by the signs in a comment. It prints no tools or calls. */
export const standInSource = (signs = '') => `{# ${signs} #}${CHATML}`;
