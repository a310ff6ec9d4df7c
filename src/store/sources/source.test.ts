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
  ['acme/tiny:latest', 'repo', 'acme/tiny'],
  ['hf.co/acme/tiny:latest', 'repo', 'acme/tiny'],
  ['hf.co/acme/tiny:m.gguf', 'repo', 'acme/tiny:M.GGUF'],
  ['hf:acme/tiny:Q8_0', 'repo', 'acme/tiny:Q8_0'],
  ['hf://models/acme/tiny/', 'repo', 'acme/tiny'],
  ['//huggingface.co/acme/tiny.git', 'repo', 'acme/tiny'],
  ['https://huggingface.co/acme/tiny?local-app=ollama', 'repo', 'acme/tiny'],
  ['https://huggingface.co/acme/tiny.gguf', 'repo', 'hf://acme/tiny.gguf@main/'],
  ['acme/tiny@v2:q8_0', 'repo', 'hf://acme/tiny@v2/:Q8_0'],
  ['https://huggingface.co/acme/tiny/tree/v2', 'repo', 'hf://acme/tiny@v2/'],
  ['https://huggingface.co/acme/tiny/commit/0a1b2c', 'repo', 'hf://acme/tiny@0a1b2c/'],
  ['https://huggingface.co/acme/tiny/tree/main/Q8_0/', 'repo', 'hf://acme/tiny@main/Q8_0/'],
  ['https://huggingface.co/acme/tiny/tree/refs%2Fpr%2F4/a%20b', 'repo', 'hf://acme/tiny@refs%2Fpr%2F4/a b/'],
  ['hf://acme/tiny@refs/pr/4/a b', 'repo', 'hf://acme/tiny@refs%2Fpr%2F4/a b/'],
  ['https://huggingface.co/acme/tiny?show_file_info=q%2Fm.gguf', 'hub-file', LINK],
  ['https://huggingface.co/acme/tiny?show_tensors=q/m.gguf', 'hub-file', LINK],
  ['hf.co/acme/tiny/tree/v2/q?show_file_info=q%2Fm.gguf', 'hub-file', LINK.replace('main', 'v2')],
  ['hf.co/acme/tiny?show_file_info=q%2Fm+%231.gguf', 'hub-file', LINK.replace('m.gguf', 'm%20%231.gguf')],
  ['hf.co/acme/tiny/tree/main/q/m.gguf', 'hub-file', LINK],
  ['hf://acme/tiny/q/m.gguf', 'hub-file', LINK],
  ['hf:acme/tiny@v2/q/m.gguf', 'hub-file', LINK.replace('main', 'v2')],
  ['hf://acme/tiny/q/m-00002-of-00002.gguf', 'hub-file', LINK.replace('m.gguf', 'm-00001-of-00002.gguf')],
  ['hf://datasets/acme/tiny/q/m.gguf', 'url', LINK.replace('acme', 'datasets/acme')],
  ['hf.co/spaces/acme/tiny/blob/main/q/m.gguf', 'url', LINK.replace('acme', 'spaces/acme')],
  ['models/m@2.gguf', 'url', 'https://shop.example/app/models/m@2.gguf'],
  ['/m.gguf?v=a%20b&X-Amz-Date=1&X-Amz-Credential=c&X-Amz-Signature=s', 'url', 'https://shop.example/m.gguf?v=a%20b'],
  ['/m?generation=7&X-Goog-Expires=1&X-Goog-Signature=s', 'url', 'https://shop.example/m?generation=7'],
  ['/m?Expires=1&Policy=p&Signature=s&Key-Pair-Id=k', 'url', 'https://shop.example/m'],
  ['/m?sp=r&st=1&se=2&sv=3&sr=b&sig=s&versionid=4', 'url', 'https://shop.example/m?versionid=4'],
  ['/m.gguf?alt=media&token=t', 'url', 'https://shop.example/m.gguf?alt=media'],
  ['/m.gguf?se=2&sig=s', 'url', 'https://shop.example/m.gguf?se=2'],
  ['/download?token=t', 'url', 'https://shop.example/download?token=t'],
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

test.each([
  ['127.0.0.1:8000/m.gguf', '"http://127.0.0.1:8000/m.gguf"'],
  ['localhost:8000/m.gguf', '"http://localhost:8000/m.gguf"'],
  ['192.168.1.5/m.gguf', '"http://192.168.1.5/m.gguf"'],
  ['[::1]:8000/m.gguf', '"http://[::1]:8000/m.gguf"'],
  ['cdn.example:8443/m.gguf?sig=secret', '"https://cdn.example:8443/m.gguf"'],
  ['gull:latest', 'owner/repo:Q8_0'],
  ['hf://tiny', 'hf://owner/repo@revision/file.gguf'],
  ['hf:acme/tiny/m.gguf#v2', 'hf://owner/repo@revision/file.gguf'],
  ['hf://acme/tiny/m.gguf:Q8_0', 'owner/repo:Q8_0'],
  ['https://huggingface.co/acme', 'owner/repo:Q8_0'],
  ['https://huggingface.co/acme/tiny/discussions/3', 'owner/repo:Q8_0'],
])('%s is refused with what to write', (text, advice) => {
  const message = expect.stringContaining(advice);
  expect(() => parse(text)).toThrow(expect.objectContaining({ code: 'invalid-source', message }));
});

test.each([
  { token: 'hf_secret\nhf_secret' },
  { token: 7 },
  { hubUrl: 'ftp://shop.example' },
  { hubUrl: 'mirror.example' },
  { hubUrl: '127.0.0.1:8080' },
])('%j is refused, and no token is quoted', (options) => {
  const message = expect.not.stringContaining('secret');
  expect(() => parseHub(options, PAGE)).toThrow(expect.objectContaining({ code: 'invalid-option', message }));
});
