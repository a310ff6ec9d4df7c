import { describe, expect, test } from 'vitest';
import { runJinja } from './interpreter.js';
import { parseJinja } from './parse.js';

const VARIABLES = {
  dict1: { b: 1, a: 'x', items: [1] },
  words: ['b', 'A', 'c'],
  text: ' Hé b-c ',
  turns: [{ role: 'user', call: { name: 'f' } }, { role: 'tool' }],
};

const OPTIONS = { now: new Date(2031, 5, 5, 14, 7, 9), bounds: { steps: 100_000, length: 100_000 } };
const render = (source) => runJinja(parseJinja(source), VARIABLES, OPTIONS);

describe('expressions', () => {
  test.each([
    // Printing
    ['true', 'True'],
    ['none', ''],
    ['none | string', 'None'],
    ["[1.5, 2.0, none, false, ('a', 1)]", "[1.5, 2.0, None, False, ('a', 1)]"],
    ['dict1 | string', "{'b': 1, 'a': 'x', 'items': [1]}"],
    [`["it's"] | string`, `["it's"]`],
    ["'a' + none + missing + 1 ~ true", 'a1True'],
    [
      "['one two three four' | truncate(12), 'abcdefghij' | truncate(5, true, '', 0), text | wordcount]",
      "['one two...', 'abcde', 3]",
    ],
    // JSON
    ['dict1 | tojson', '{"b": 1, "a": "x", "items": [1]}'],
    ["tojson(dict1, sort_keys=true, separators=(',', ':'))", '{"a":"x","b":1,"items":[1]}'],
    ["{1: ('a', []), 'n': 48.856614} | tojson(indent=1)", '{\n "1": [\n  "a",\n  []\n ],\n "n": 48.856614\n}'],
    ["'é🧭' | tojson(ensure_ascii=true)", String.raw`"\u00e9\ud83e\udded"`],
    // Operators and tests
    ["[[1] == [1], {'a': 1} == {'a': 2}, '1' == 1, 1 == true, missing == none]", '[True, False, False, True, False]'],
    ["['a' < 'b', 'a' in dict1, 'z' not in words, 'a' in missing, none in [none]]", '[True, True, True, False, True]'],
    ["'ab' * 2 ~ 7 // 2", 'abab3'],
    ['[6 is divisibleby(3), 6 is not divisibleby 3, none is sameas none, 1.5 is float]', '[True, False, True, True]'],
    ['[missing is iterable, dict1 is sequence, (1, 2) is iterable]', '[True, False, True]'],
    [
      "[1 is in [1, 2], 3 is not in [1, 2], 'b' is in {'b': 1}, 1 is in (), 1 is in (1,)]",
      '[True, True, True, False, True]',
    ],
    [
      "[1 is eq dict1.b, 1 is eq dict1['items'][0], 2 is in range(3), 'a' is eq words.1.lower()]",
      '[True, True, True, True]',
    ],
    ['1 is in [dict1.b if 1 is eq dict1.b else 3] and 2 is gt(1 if 1 is in [1] else 5)', 'True'],
    ['1 is odd | string ~ 1 is in [2] | string ~ (1 is eq 1 + 1) ~ 1 is sameas true', 'TrueFalse2False'],
    ['[0 < 1 < 3, 0 < 5 < 3, 3 >= 3 > 1, (1 == 1) != (2 == 3)]', '[True, False, True, True]'],
    ["[-7 % 3, '%s-%d%%' % ('a', 2), '%s' | format(none)]", "[2, 'a-2%', 'None']"],
    [
      '[1 + 2.0, 3 - true, 6 / 3, -7 // 2, 7.5 % -2, 2 ** 3, 2 ** -1, -2.0, +true]',
      '[3.0, 2, 2.0, -4, -0.5, 8, 0.5, -2.0, 1]',
    ],
    ["[0 or 'a', [] and 1, {} or none, not namespace(), 1 if 0, 1 if 0 else 2]", "['a', [], None, False, , 2]"],
    [
      "[3 is odd, 3 is even, 'a' is lower, 'a' is upper, dict1 is mapping, range is callable, true is number]",
      '[True, False, True, False, True, True, False]',
    ],
    // Members
    [
      "[words[1:], words[-2::-1], words[:0:-1], words[:-1:-1], 'a🧭b'[::2]]",
      "[['A', 'c'], ['A', 'b'], ['c', 'A'], [], 'ab']",
    ],
    ['[words[-1], text[1], words.length, words[9] is undefined]', "['c', 'H', 3, True]"],
    ["{1: 'one', 2: 'two'}[2]", 'two'],
    ["dict1.items() | length ~ dict1['items']", '3[1]'],
    ['dict1[missing] is undefined and missing.a.b is undefined and none.a is undefined', 'True'],
    ["missing.items() | length ~ missing.strip() ~ missing.replace('a', 'b') ~ missing.lower() ~ missing.upper()", '0'],
    ["[dict1.get('z'), dict1.get('z', 3), dict1.keys()[0], dict1.values()[1]]", "[None, 3, 'b', 'x']"],
    ["words[::-1] | join ~ words.0 ~ words.index('c')", 'cAbb2'],
    // Strings
    ["text.strip(' H') ~ text.lstrip() ~ text.rstrip('c -')", 'é b-cHé b-c  Hé b'],
    [String.raw`'\n\u00a0x\u3000 ' | trim`, '\u00a0x\u3000'],
    ["text | title ~ 'aB' | capitalize ~ true | lower ~ 'x' | upper()", ' Hé B-c AbtrueX'],
    ["['a.b.c'.rsplit('.', 1), 'a b'.rsplit()]", "[['a.b', 'c'], ['a', 'b']]"],
    ["'{} {name} {0} {{}}'.format('a', name='b') ~ '-'.join(words)", 'a b a {}b-A-c'],
    ["['abab'.find('b'), 'abab'.count('ab')]", '[1, 2]'],
    [
      String.raw`['a\nb\n'.splitlines(), 'aba'.removeprefix('a'), 'aba'.removesuffix('a'), 'aba'.rfind('a')]`,
      "[['a', 'b'], 'ba', 'ab', 2]",
    ],
    ["[text.split(), text.split(none, 1), 'a,b,c'.split(',', 1)]", "[['Hé', 'b-c'], ['Hé', 'b-c '], ['a', 'b,c']]"],
    ["['ab'.startswith(('x', 'a')), 'ab'.endswith('a')]", '[True, False]'],
    ["'aaa'.replace('a', '$&', 2) ~ '🧭' | replace('', '-')", '$&$&a-🧭-'],
    [String.raw`'a\n\nb' | indent(2) ~ 'c\n' | indent('>', true, true)`, 'a\n\n  b>c\n>'],
    ["['12x' | int, 'x' | int(5), -1.9 | int, '2' | float, true | float, -2.0 | abs]", '[12, 5, -1, 2.0, 1.0, 2.0]'],
    // Lists
    ['[words | sort, words | sort(true), words | reverse]', "[['A', 'b', 'c'], ['c', 'b', 'A'], ['c', 'A', 'b']]"],
    ["['b', 'a', 'C', 'a'] | unique | sort(case_sensitive=true) | join", 'Cab'],
    ["turns | sort(attribute='role') | map(attribute='role') | join ~ dict1 | keys | first", 'tooluserb'],
    ["[{'n': 2}, {'n': 1}] | sum(attribute='n') ~ ([{'n': 2}, {'n': 1}] | min(attribute='n')).n", '31'],
    ["words | map('replace', 'b', 'x') | join ~ [missing] | map('default', 'q') | join", 'xAcq'],
    ["turns | selectattr('call.name', 'in', ['f']) | map(attribute='role') | join", 'user'],
    ["turns | rejectattr('call') | join(',', attribute='role')", 'tool'],
    ["words | reject('equalto', 'b') | map('lower') | list", "['a', 'c']"],
    ["[0, 1, ''] | select | list", '[1]'],
    ["turns | map(attribute='call.name', default='-') | join", 'f-'],
    ['[words | first, words | last, words | min, words | max, [1, 2] | sum]', "['b', 'c', 'A', 'c', 3]"],
    ["none | selectattr('a') | length ~ missing | length ~ missing | sort ~ missing | items", '00[][]'],
    ["{'b': 1, 'C': 2, 'a': 3} | dictsort | map('first') | join", 'Cab'],
    ["{'b': 1, 'a': 3} | dictsort(by='value', reverse=true) | first", "['a', 3]"],
    ["none | default('x') ~ '' | default('y') ~ '' | d('z', true)", 'xz'],
    // Globals
    ['range(3) + range(5, 0, -2) + range(0)', '[0, 1, 2, 5, 3, 1]'],
    ['dict(a=1)', "{'a': 1}"],
    ["[dict([('a', 1)]), dict({'a': 1}, b=2)]", "[{'a': 1}, {'a': 1, 'b': 2}]"],
    ["strftime_now('%A %a %B %b %-d %d %e %y')", 'Thursday Thu June Jun 5 05  5 31'],
    ["strftime_now('%F %T %I%p 100%% %Q')", '2031-06-05 14:07:09 02PM 100% %Q'],
  ])('%s', (expression, expected) => {
    expect(render(`{{ ${expression} }}`)).toBe(expected);
  });
});

describe('statements', () => {
  test.each([
    [
      '{% set q = [1] %}{{ q.append(2) }}{{ q.insert(0, 0) }}{{ q.extend([3]) }}{{ q.pop() }}{{ q.pop(0) }}{{ q }}',
      '30[1, 2]',
    ],
    ["{% set dict1.c = 2 %}{{ dict1.update({'d': 3}, e=4) }}{{ dict1.c ~ dict1.d ~ dict1.e }}", '234'],
    ["{% for a, b in [('x', 1), ('y', 2)] if b > 1 %}{{ a }}{{ b }}{% endfor %}", 'y2'],
    ["{% for key, value in {'k': 1} %}{{ key }}{{ value }}{% endfor %}", 'k1'],
    ['{% for x in missing %}a{% else %}b{% endfor %}', 'b'],
    ["{% for w in words %}{{ w }}{% if w == 'A' %}!{% continue %}?{% endif %}.{% endfor %}", 'b.A!c.'],
    ["{% for w in words %}{{ w }}{% if w == 'A' %}!{% break %}{% endif %}.{% else %}?{% endfor %}end", 'b.A!end'],
    ['{% for a in [1, 2] %}{% for b in [3] %}{{ b }}{% break %}{% endfor %}{{ a }}{% endfor %}', '3132'],
    ['{% macro m(a, b=2) %}{{ a }}{{ b }}{{ caller() }}{% endmacro %}{% call m(true) %}c{% endcall %}', 'True2c'],
    [
      '{% macro m(a, b=a) %}{{ [a, b, varargs, kwargs] }}{% endmacro %}{{ m(1) }}{{ m(*[1, 2, 3], **{"c": 4}) }}',
      "[1, 1, [], {}][1, 2, [3], {'c': 4}]",
    ],
    [
      '{% macro m() %}{{ x }}{{ caller(2) }}{% endmacro %}{% set x = 1 %}{% for x in [3] %}{% call(y) m() %}{{ y }}{{ x }}{% endcall %}{% endfor %}',
      '123',
    ],
    [
      '{% for w in words %}{{ [loop.index, loop.revindex0, loop.first, loop.nextitem] | join }}{% endfor %}',
      '12TrueA21Falsec30False',
    ],
    [
      '{% set ns = namespace(a=1) %}{% set b, c = [1, 2] %}{% for x in [5] %}{% set ns.a = x %}{% set b = x %}{% endfor %}{{ ns.a }}{{ b }}',
      '51',
    ],
    ['{% if 1 is in [1,2] %}a{% endif %}{% if 1 is eq dict1.b %}b{% endif %}', 'ab'],
    ['{% set copy = dict1.copy() %}{% do copy.update(b=2) %}{{ dict1.b }}{{ copy.b }}', '12'],
    ['{% raw %}{{ "a" }}{% endraw %} {%- raw -%} {% b %} {%- endraw -%} c', '{{ "a" }}{% b %}c'],
    ['  {%+ if true +%}\na{% endif %}', '  \na'],
    ['{% filter trim %} a {% endfilter %}', 'a'],
    ['  {% if true %}\na\n  {# note #}\n  {{ 1 }}\n  {% endif %}\nb {% if true %}c{% endif %}\n', 'a\n  1\nb c'],
    ['a\n  {% generation %}\nb\n  {%- endgeneration -%}\n c', 'a\nbc'],
    ["{{ 'a%}\n  {% b' }}-}\n  {-c", 'a%}\n  {% b-}\n  {-c'],
  ])('%j', (source, expected) => {
    expect(render(source)).toBe(expected);
  });

  test('a template cannot change the data that it was given', () => {
    render("{{ words.append('d') }}{% set dict1.b = 2 %}");
    expect(render('{{ words | length }}{{ dict1.b }}')).toBe('31');
  });

  test("a template cannot reach JavaScript's own members", () => {
    expect(render('{{ [dict1.constructor, words.constructor, text.__proto__] | select("defined") | list }}')).toBe(
      '[]',
    );
  });
});

test.each([
  ['{% for c in text %}{% endfor %}', /iterable/],
  ["{{ text | selectattr('a') }}", /string/],
  ['{{ 1 is sparkly }}', /sparkly/],
  ["{{ 1 < 'a' }}", /Cannot compare/],
  ["{{ 1 in 'a1' }}", /Cannot look for/],
  ['{{ 1 | first }}', /Cannot iterate/],
  ['{{ text | items }}', /"items"/],
  ['{% set text.a = 1 %}', /Cannot set/],
  ['{{ 1 | sparkle }}', /sparkle/],
  ['{{ missing + 1 }}', /Cannot apply \+/],
  ['{{ words.split() }}', /Cannot call/],
  ["{{ text.replace('a', words) }}", /Expected a string/],
  ['{% set a, b = words %}', /Cannot unpack/],
  ['{% macro m(a) %}{% endmacro %}{{ m(1, 2) }}', /does not take/],
  ['{% macro m(a) %}{% endmacro %}{{ m(b=2) }}', /does not take/],
  ['{% macro m() %}{{ m() }}{% endmacro %}{{ m() }}', /stack|finish/],
  ['{{ range(1, 5, 0) }}', /range/],
])('%s fails', (source, message) => {
  expect(() => render(source)).toThrow(message);
});

describe('a runaway template is stopped', () => {
  const growing = (start, step) =>
    `{% set ns = namespace(v=${start}) %}{% for i in range(99) %}{% set ns.v = ${step} %}{% endfor %}`;
  const branching = growing(1, '[ns.v, ns.v]');

  test.each([
    ['{{ range(10 ** 9) }}', /at most/],
    ["{{ 'x' * 400000000 }}", /without bound/],
    ["{% for i in range(9999) %}{{ 'x' * 99 }}{% endfor %}", /without bound/],
    [growing("'x'", 'ns.v + ns.v'), /without bound/],
    [growing('[1]', 'ns.v + ns.v'), /finish/],
    [`${branching}{{ ns.v | tojson }}`, /finish/],
    [`${branching}{{ ns.v }}`, /finish/],
    [`${branching}{{ ns.v == ns.v[0] }}`, /finish/],
  ])('%s', (source, message) => {
    expect(() => render(source)).toThrow(message);
  });
});

test("a set block's filters apply to its text", () => {
  expect(render('{% set x | trim | upper %} a {% endset %}[{{ x }}]')).toBe('[A]');
});
