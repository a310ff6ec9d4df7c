import { expect, test } from 'vitest';
import { RateMeter } from './rate-meter.js';

test('a resumed download does not count the bytes that it already had', () => {
  const meter = new RateMeter();
  expect(meter.add(400e6, 0)).toBeUndefined();
  expect(meter.add(402e6, 1000)).toBe(2e6);
});

test('the rate follows a change of speed within seconds', () => {
  const meter = new RateMeter();
  for (let second = 0; second <= 60; second++) meter.add(100 * second, 1000 * second);
  const rates = [1, 2, 3, 4, 5].map((second) => meter.add(6000 + 10 * second, 60_000 + 1000 * second));
  expect(rates).toEqual([82, 64, 46, 28, 10]);
});

test('a download that starts again never has a negative speed', () => {
  const meter = new RateMeter();
  meter.add(500, 0);
  expect(meter.add(0, 1000)).toBeUndefined();
  expect(meter.add(30, 2000)).toBe(30);
});
