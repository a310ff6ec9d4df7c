import { expect, test } from 'vitest';
import { parseHub, parseSource } from './source.js';

const PAGE = 'https://shop.example/app/index.html';
const parse = (text, options = {}) => parseSource(text, parseHub(options, PAGE), PAGE);
const LINK = 'https://huggingface.co/acme/tiny/resolve/main/q/m.gguf';

const SPELLINGS = [
  ['acme/tiny-1.5B', 'repo', 'acme/tiny-1.5B'],
  [' acme/tiny:q8_0\r\n', 'repo', 'acme/tiny:Q8_0'],
  ['acme/tiny.gguf:Q8_0', 'repo', 'acme/tiny.gguf:Q8_0'],
  ['hf.co/acme/tiny:Q8_0', 'repo', 'acme/tiny:Q8_0'],
  ['https://huggingface.co/acme/tiny', 'repo', 'acme/tiny'],
  ['https://huggingface.co/acme/tiny/tree/main', 'repo', 'acme/tiny'],
  [LINK, 'hub-file', LINK],
  [`${LINK}?download=true`, 'hub-file', LINK],
  [`${LINK}?token=hf_secret`, 'hub-file', LINK],
  ['huggingface.co/acme/tiny/blob/main/q/m.gguf', 'hub-file', LINK],
  ['https://hf.co/acme/tiny/blob/main/q/m.gguf#top', 'hub-file', LINK],
  ['models/m.gguf', 'url', 'https://shop.example/app/models/m.gguf'],
  ['./models/weights', 'url', 'https://shop.example/app/models/weights'],
  ['/m.gguf?v=2#x', 'url', 'https://shop.example/m.gguf?v=2'],
  ['/my model.gguf', 'url', 'https://shop.example/my%20model.gguf'],
  ['/m-00002-of-00003.gguf?v=2', 'url', 'https://shop.example/m-00001-of-00003.gguf?v=2'],
  ['https://huggingface.co.example/a/b/blob/main/m.gguf', 'url', 'https://huggingface.co.example/a/b/blob/main/m.gguf'],
  ['blob:https://shop.example/1234', 'local', 'blob:https://shop.example/1234'],
];

test.each(SPELLINGS)('%j is a %s named %s, and so is that name', (text, kind, key) => {
  expect(parse(text)).toMatchObject({ kind, key });
  expect(parse(key)).toMatchObject({ kind, key });
});

test('a link gives its revision and path decoded', () => {
  expect(parse('https://huggingface.co/acme/tiny/blob/refs%2Fpr%2F4/a%20b.gguf')).toMatchObject({
    repo: 'acme/tiny',
    revision: 'refs/pr/4',
    path: 'a b.gguf',
  });
});

test("a mirror's links and the hub's name the same model", () => {
  const options = { hubUrl: '/hub' };
  expect(parse('/hub/acme/tiny/blob/main/q/m.gguf', options).key).toBe(LINK);
  expect(parse(LINK, options).key).toBe(LINK);
});

test.each(['', '  ', undefined, 7, 'file:///m.gguf', 'C:\\m.gguf', 'http://', 'https://me:secret@shop.example/m.gguf'])(
  '%j is refused',
  (text) => {
    const message = expect.not.stringContaining('secret');
    expect(() => parse(text)).toThrow(expect.objectContaining({ code: 'invalid-source', message }));
  },
);

test.each([{ token: 'hf_secret\nhf_secret' }, { token: 7 }, { hubUrl: 'ftp://shop.example' }])(
  '%j is refused, and no token is quoted',
  (options) => {
    const message = expect.not.stringContaining('secret');
    expect(() => parseHub(options, PAGE)).toThrow(expect.objectContaining({ code: 'invalid-option', message }));
  },
);
