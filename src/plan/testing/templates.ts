/** Small templates that each lose something, in a way that real ones do. */

const CALLS = '{% for c in m.tool_calls %}<tool_call>{{ c.function | tojson }}</tool_call>{% endfor %}';
const JSON_TOOLS = '{% for t in tools %}{{ t.function | tojson }}\n{% endfor %}';

/** A Hermes template with any of its parts replaced. */
export const chatSource = ({
  tools = JSON_TOOLS,
  each = 'messages',
  text = '{{ m.content }}',
  calls = CALLS,
  ending = '',
} = {}) => `${tools}{% for m in ${each} %}<|{{ m.role }}|>${text}${calls}<|end|>{% endfor %}<|assistant|>${ending}`;

const eachTool = (body) =>
  `{% for t in tools %}{% set f = t.function %}{% set root = f.parameters %}${body}\n{% endfor %}`;

/** Knows `properties`, `items` and enums of strings, and takes a field named like a keyword for that keyword. */
const FIELDS = `{% macro fields(schema) %}{% for name, field in schema.properties | items if name not in ['type', 'description'] %}
{{- name }}: {{ field.type }}{{ '?' if field.nullable }} ({{ field.description }}){% if field.type == 'string' %} {{ field.enum | join('/') }}{% endif %} { {{- fields(field) }}{{ fields(field['items']) -}} };
{%- endfor %}{% endmacro %}`;

export const LOSSY_SOURCES = {
  'knows few keywords': chatSource({
    tools: FIELDS + eachTool('{{ f.name }} ({{ f.description }}) {{ fields(root) }}'),
  }),
  'prints top-level names only': chatSource({
    tools: eachTool('{{ f.name }} ({{ f.description }}) {{ root.properties | list }}'),
  }),
  'prints no descriptions': chatSource({ tools: eachTool('{{ f.name }} {{ root.properties | list }}') }),
  'prints the first tool only': chatSource({ tools: '{{ tools[0] | tojson if tools }}' }),
  'prints tools only without system text': chatSource({
    tools: `{% if messages[0].role != 'system' %}${JSON_TOOLS}{% endif %}`,
  }),
  'reads system text as a part': chatSource({
    tools: '',
    text: "{% if m.role != 'system' and m.content is string %}{{ m.content }}{% elif m.role == 'system' %}{{ m.content[0].text }}{% else %}{% for p in m.content %}{{ p.text }}{% endfor %}{% endif %}",
  }),
  'reads answers and results as parts': chatSource({
    text: "{{ m.content[0].text if m.role in ['assistant', 'tool'] else m.content }}",
  }),
  'reads the first part only': chatSource({ text: '{{ m.content if m.content is string else m.content[0].text }}' }),
  'reads system text and drops it': chatSource({
    tools: '',
    text: "{{ m.content if m.content and m.role != 'system' }}",
  }),
  'drops a repeated role': chatSource({ text: '{{ m.content if loop.first or loop.previtem.role != m.role }}' }),
  'prints the last eight messages': chatSource({ each: 'messages[-8:]' }),
  'prints the last message': chatSource({ each: 'messages[-1:]' }),
  'prints two calls of a turn': chatSource({ calls: CALLS.replace('m.tool_calls', '(m.tool_calls or [])[:2]') }),
  'demands reasoning': chatSource({
    text: "{{ raise_exception('No reasoning') if m.role == 'assistant' and m.reasoning_content is not string }}{{ m.content }}",
  }),
};
