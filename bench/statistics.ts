/** The value that this share of the others does not exceed. */
export function percentile(numbers: readonly number[], share: number): number {
  return numbers.toSorted((a, b) => a - b)[Math.floor(share * (numbers.length - 1))];
}

export function median(numbers: readonly number[]): number {
  const sorted = numbers.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

export function sum(numbers: readonly number[]): number {
  return numbers.reduce((total, number) => total + number, 0);
}

export function mean(numbers: readonly number[]): number {
  return sum(numbers) / numbers.length;
}

export function standardError(numbers: readonly number[]): number {
  const middle = mean(numbers);
  return Math.sqrt(mean(numbers.map((number) => (number - middle) ** 2)) / (numbers.length - 1));
}

/** The chance that a score drawn from `high` is above one drawn from `low`, which is the area under their ROC curve. */
export function auroc(high: readonly number[], low: readonly number[]): number {
  return mean(high.flatMap((a) => low.map((b) => (Math.sign(a - b) + 1) / 2)));
}

export function round(number: number): number {
  return Number(number.toFixed(2));
}
