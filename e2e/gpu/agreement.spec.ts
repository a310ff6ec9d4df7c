// Random models on both devices, in batches of 1 to 5, 13 and 64.
import { graniteShape } from '../../bench/gpu/granite-shape.js';
import { float32, string } from '../../scripts/models/gguf-writer.js';
import { quantise } from '../../scripts/models/quantise.js';
import { randomProjector } from '../engine/projector.js';
import { serveWasm } from '../support/serve-wasm.js';
import { tinyModel } from '../support/tiny-model.js';
import { expect, test, worstError } from './fixtures.js';
import { AS_NVIDIA, WITHOUT_SUBGROUPS, withBindingsOf } from './mocks.js';

/** As a share of the logits' spread. With quantised weights, either device may round activations to bytes. */
const TOLERANCE = { floats: 0.01, quantised: 0.05 };

/** The feed-forward layers multiply two values of about a thousand each, so their activations are millions. */
const MILLIONS = { untied: true, gains: { ffn_norm: 1e3 } };
const WIDE_MILLIONS = { ...MILLIONS, embedding: 256, gains: { ffn_norm: 500 } };

const CASES = {
  'activations of a million': { model: MILLIONS },
  'activations of a million, in the compat build': { model: MILLIONS, engine: { build: 'compat' } },
  'activations of a million, without subgroups': { model: MILLIONS, engine: { mocks: WITHOUT_SUBGROUPS } },
  'activations of a million, in a mixture of experts': { model: { ...MILLIONS, architecture: 'qwen3moe' } },
  'activations of 10^16': { model: { untied: true, gains: { ffn_norm: 1e8 } } },
  'queries of 10^12': { model: { untied: true, gains: { attn_q_norm: 1e12 } } },
  'queries of 10^12, without subgroups': {
    model: { untied: true, gains: { attn_q_norm: 1e12 } },
    engine: { mocks: WITHOUT_SUBGROUPS },
  },
  'activations of a million at Q8_0': { model: WIDE_MILLIONS, weights: 'Q8_0' },
  'the same in the compat build': { model: WIDE_MILLIONS, weights: 'Q8_0', engine: { build: 'compat' } },
  'activations of 10^8 at Q4_1, on Nvidia': {
    model: { ...WIDE_MILLIONS, gains: { ffn_norm: 5e3 } },
    weights: 'Q4_1',
    engine: { mocks: AS_NVIDIA },
  },
  'activations of a million at Q4_K_M, on Nvidia without subgroups': {
    model: WIDE_MILLIONS,
    weights: 'Q4_K_M',
    engine: { mocks: AS_NVIDIA + WITHOUT_SUBGROUPS },
  },
  'an output layer that is too large for one binding': {
    model: { untied: true },
    engine: { mocks: withBindingsOf(200_000) },
  },
  'such a layer at Q8_0, on Nvidia': {
    model: WIDE_MILLIONS,
    weights: 'Q8_0',
    engine: { mocks: AS_NVIDIA + withBindingsOf(530_000) },
  },
  ...Object.fromEntries(
    ['Q4_0', 'Q5_0', 'Q5_1', 'Q5_K_M', 'Q3_K_M'].map((weights) => [weights, { model: WIDE_MILLIONS, weights }]),
  ),
  'a recurrent state at Q8_0': { model: { untied: true, architecture: 'lfm2' }, weights: 'Q8_0' },
  'GeGLU and scaled queries at Q8_0': { model: { untied: true, architecture: 'gemma3' }, weights: 'Q8_0' },
  'a mixture of experts at Q8_0': { model: { untied: true, architecture: 'qwen3moe' }, weights: 'Q8_0' },
  'M-RoPE at Q8_0': { model: { untied: true, architecture: 'qwen3vl' }, projector: 'qwen2vl_merger', weights: 'Q8_0' },
  'a recurrent state': { model: { untied: true, architecture: 'lfm2' } },
  'a sliding window, and an image': { model: { untied: true, architecture: 'gemma3' }, projector: 'gemma3' },
  'an image with M-RoPE': { model: { untied: true, architecture: 'qwen3vl' }, projector: 'qwen2vl_merger' },
};

/** No size is a whole number of tiles. It has biases, and Llama 3's divisors for the angles of rotation. */
const AWKWARD = {
  sizes: { embedding: 96, feedForward: 160, heads: 6, kvHeads: 2, headSize: 80, vocabulary: 204 },
  metadata: {
    'granite.attention.scale': float32(0.5),
    'granite.embedding_scale': float32(1),
    'granite.residual_scale': float32(2),
    'granite.attention.layer_norm_rms_epsilon': float32(0.01),
  },
  shapes: { 'rope_freqs.weight': [40] },
  hasBiases: true,
};

const scaling = (type) => ({ 'granite.rope.scaling.type': string(type), 'granite.rope.scaling.factor': float32(4) });

test.describe('the GPU agrees with the CPU', { tag: '@slow' }, () => {
  for (const [name, { model, weights, projector, engine }] of Object.entries(CASES)) {
    // Fused shaders take most steps of a quantised model, so it runs again without them to test llama.cpp's.
    for (const isFused of weights ? [true, false] : [true]) {
      test(`on ${name}${isFused ? '' : ', unfused'}`, async ({ page, site }) => {
        const path = await tinyModel(model);
        const subject = {
          url: site.fileUrl(weights ? quantise(path, weights) : path),
          projector: projector && site.fileUrl(await randomProjector(projector)),
          isFused,
        };
        expect(await worstError({ page, site }, subject, engine)).toBeLessThan(
          TOLERANCE[weights ? 'quantised' : 'floats'],
        );
      });
    }
  }

  for (const [name, { length = 300, mocks, metadata }] of Object.entries({
    'in a long context': { length: 1100 },
    'without subgroups': { mocks: WITHOUT_SUBGROUPS },
    'with linear scaling of positions': { metadata: scaling('linear') },
    'with YaRN': { metadata: scaling('yarn') },
  })) {
    test(`on awkward sizes, ${name}`, async ({ page, site }) => {
      const url = '/awkward.gguf';
      const file = graniteShape(2, { ...AWKWARD, metadata: { ...AWKWARD.metadata, ...metadata } });
      site.route(url, (_, response) => response.end(Buffer.concat([...file])));
      const tokens = Array.from({ length }, (_, index) => index ** 2 % 199);
      expect(await worstError({ page, site }, { url, tokens }, { mocks })).toBeLessThan(TOLERANCE.quantised);
    });
  }

  test("but not with llama.cpp's own shaders", async ({ page, site }) => {
    const wasmUrl = await serveWasm(site, []);
    const subject = { url: site.fileUrl(await tinyModel(MILLIONS)), isFused: false };
    // What a float that is too large for a half becomes is up to the driver.
    const error = await worstError({ page, site }, subject, { wasmUrl }).catch(({ message }) => {
      expect(message).toContain('not numbers');
      return Infinity;
    });
    expect(error).toBeGreaterThan(TOLERANCE.quantised);
  });
});
