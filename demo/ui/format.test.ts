import { expect, test } from 'vitest';
import { formatBytes, formatDuration } from './format.js';

test.each([
  [52_000, '52 kB'],
  [999_700, '1.0 MB'],
  [9_970_000, '10 MB'],
  [639_447_744, '639 MB'],
  [999_700_000, '1.00 GB'],
])('%i bytes read as %s', (bytes, text) => expect(formatBytes(bytes)).toBe(text));

test.each([
  [0.2, '1 s'],
  [59.5, '1 min'],
  [3599, '1 h 0 min'],
  [5400, '1 h 30 min'],
])('%d seconds read as %s', (seconds, text) => expect(formatDuration(seconds)).toBe(text));
