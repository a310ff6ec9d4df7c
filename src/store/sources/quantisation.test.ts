import { expect, test } from 'vitest';
import { chooseFile } from './quantisation.js';

const FILES = [
  'README.md',
  'mmproj-F16.gguf',
  'mmproj-Q8_0.gguf',
  'mtp-M-Q8_0.gguf',
  'imatrix_unsloth.gguf',
  'M-BF16.gguf',
  'M-big-f16.gguf',
  'M-IQ4_XS.gguf',
  'M-Q4_K_M.gguf',
  'M-UD-Q4_K_M.gguf',
  'M-UD-Q4_K_XL.gguf',
  'M-Q6_K_L.gguf',
  'M.i1.Q6_K.gguf',
  'm_q5_0.gguf',
  'M-Q3_K_S-imatrix-tuned.gguf',
  'Q2_K/model.gguf',
  'Q8_0/M-Q8_0-00002-of-00002.gguf',
  'Q8_0/M-Q8_0-00001-of-00002.gguf',
];

test.each([
  [undefined, 'M-Q4_K_M.gguf'],
  ['Q4_K_M', 'M-Q4_K_M.gguf'],
  ['UD-Q4_K_M', 'M-UD-Q4_K_M.gguf'],
  ['Q4_K_XL', 'M-UD-Q4_K_XL.gguf'],
  ['F16', 'M-big-f16.gguf'],
  ['Q6_K', 'M.i1.Q6_K.gguf'],
  ['Q5_0', 'm_q5_0.gguf'],
  ['Q3_K_S', 'M-Q3_K_S-imatrix-tuned.gguf'],
  ['Q2_K', 'Q2_K/model.gguf'],
  ['Q8_0', 'Q8_0/M-Q8_0-00001-of-00002.gguf'],
  ['M-BF16.GGUF', 'M-BF16.gguf'],
  ['M-Q8_0-00002-OF-00002.GGUF', 'Q8_0/M-Q8_0-00001-of-00002.gguf'],
])('%s means %s, in any order of the listing', (quant, path) => {
  expect(chooseFile('acme/m', FILES, quant)).toBe(path);
  expect(chooseFile('acme/m', FILES.toReversed(), quant)).toBe(path);
});

test('with no quantisation named and no Q4_K_M, Q8_0 is next, and then any model', () => {
  expect(chooseFile('acme/m', ['a-F16.gguf', 'bb-Q8_0.gguf'], undefined)).toBe('bb-Q8_0.gguf');
  expect(chooseFile('acme/m', ['mmproj.gguf', 'the-only-model.gguf'], undefined)).toBe('the-only-model.gguf');
});

test.each(['Q4_K', 'Q4_XS', 'Q4'])('%s matches no longer label, and the error lists the choices', (quant) => {
  const message = expect.stringMatching(/^(?!.*mmproj).*M-Q4_K_M\.gguf/);
  expect(() => chooseFile('acme/m', FILES, quant)).toThrow(
    expect.objectContaining({ code: 'model-not-found', message }),
  );
});

test('a repository with no model says so', () => {
  expect(() => chooseFile('acme/m', ['model.safetensors', 'mmproj-F16.gguf'], undefined)).toThrow(/has no GGUF model/);
});

test.each([
  [['m-F16.gguf', 'm-Q4_0.gguf'], 'm-Q4_0.gguf'],
  [['m-f32.gguf', 'm-bf16.gguf', 'm-IQ3_XXS.gguf'], 'm-IQ3_XXS.gguf'],
  [['m-Q2_K.gguf', 'm-Q6_K.gguf', 'm-Q5_K_M.gguf'], 'm-Q5_K_M.gguf'],
  [['m-F16.gguf', 'm-MXFP4_MOE.gguf'], 'm-MXFP4_MOE.gguf'],
  [['m-F32.gguf', 'm-fp16.gguf', 'm-Q4_0_4_8.gguf'], 'm-fp16.gguf'],
  [['m-F16.gguf', 'my-model.gguf'], 'my-model.gguf'],
  [['m-F16.gguf', 'Q4_1/model.gguf'], 'Q4_1/model.gguf'],
  [['Gull-MTP-Q8_0.gguf', 'Gull-MTP-Q4_K_M.gguf', 'mtp-G-Q4_K_M.gguf'], 'Gull-MTP-Q4_K_M.gguf'],
  [['Gull-DFlash-Q8_0.gguf'], 'Gull-DFlash-Q8_0.gguf'],
  [['MTP-Gull-Q8_0.gguf', 'Gull-Q4_0.gguf'], 'Gull-Q4_0.gguf'],
])('of %j, the default is %s', (files, path) => {
  expect(chooseFile('acme/m', files, undefined)).toBe(path);
});

test('a model that holds a draft head is found by its quantisation, and a head only by its name', () => {
  expect(chooseFile('acme/m', ['G-Q4_0.gguf', 'G-MTP-Q8_0.gguf'], 'Q8_0')).toBe('G-MTP-Q8_0.gguf');
  expect(() => chooseFile('acme/m', ['g-mtp-q8_0.gguf'], 'Q8_0')).toThrow(/after the colon: g-mtp-q8_0.gguf/);
  expect(chooseFile('acme/m', ['g-mtp-q8_0.gguf'], 'G-MTP-Q8_0.GGUF')).toBe('g-mtp-q8_0.gguf');
});
