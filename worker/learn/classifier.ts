/**
 * Kernel ridge regression from texts to classes. A text's score for a class is near 1 if it is like that class's
 * examples and unlike the others', and near 0 for every class if it is like no example at all.
 */
import { trigramsOf } from '../decode/drafts/trigrams.js';

/** How far the fit may miss an example. */
const RIDGE = 0.05;
/** The share that spelling has in a likeness. It tells what a small model misses, such as a typo or a turn of phrase. */
const SPELLING = 0.2;

/** A text, and what the model made of it. */
export interface Sample {
  readonly text: string;
  readonly features: Float32Array;
}

export interface Example extends Sample {
  /** The index of its class. */
  readonly label: number;
}

/** Gives a score for each class. */
export type Classifier = (sample: Sample) => number[];

interface Point {
  readonly vector: Float32Array;
  readonly trigrams: ReadonlySet<string>;
}

/**
 * `doubtful` examples are those that may be wrong for this set of classes. Each is scored by the other examples alone,
 * and takes part only if `isKept` says so for those scores.
 */
export function fitClassifier(
  classCount: number,
  examples: readonly Example[],
  doubtful: readonly Example[],
  isKept: (scores: number[], label: number) => boolean,
): Classifier {
  const standardise = standardiser([...examples, ...doubtful].map(({ features }) => features));
  const pointOf = ({ text, features }: Sample): Point => ({
    vector: standardise(features),
    trigrams: new Set(trigramsOf(text)),
  });
  const fit = new RidgeFit(classCount);
  for (const example of examples) fit.add(pointOf(example), example.label);
  const kept = doubtful.filter((example) => isKept(fit.scores(pointOf(example)), example.label));
  for (const example of kept) fit.add(pointOf(example), example.label);
  return (sample) => fit.scores(pointOf(sample));
}

/** It is 1 for the same text, and near 0 for most others. A close meaning counts for more than its cosine. */
function likeness(one: Point, other: Point): number {
  let shared = 0;
  for (const trigram of one.trigrams) if (other.trigrams.has(trigram)) shared++;
  const spelling = shared && shared / Math.sqrt(one.trigrams.size * other.trigrams.size);
  return SPELLING * spelling + ((1 - SPELLING) * Math.expm1(dot(one.vector, other.vector))) / Math.expm1(1);
}

/** Centres and scales each feature as it varies over these vectors, and then gives a vector the length 1. */
function standardiser(vectors: readonly Float32Array[]): (vector: Float32Array) => Float32Array {
  const { length } = vectors[0];
  const [means, spreads] = [new Float64Array(length), new Float64Array(length)];
  for (const vector of vectors) for (let at = 0; at < length; at++) means[at] += vector[at] / vectors.length;
  for (const vector of vectors) for (let at = 0; at < length; at++) spreads[at] += (vector[at] - means[at]) ** 2;
  const scales = spreads.map((spread) => 1 / (Math.sqrt(spread) || 1));
  return (vector) => {
    const scaled = new Float32Array(length);
    for (let at = 0; at < length; at++) scaled[at] = (vector[at] - means[at]) * scales[at];
    const size = Math.sqrt(dot(scaled, scaled)) || 1;
    for (let at = 0; at < length; at++) scaled[at] /= size;
    return scaled;
  };
}

/**
 * With K the examples' likenesses to each other and Y their labels, the scores of a text whose likenesses are k are
 * kᵀ(K + λI)⁻¹Y. For the Cholesky factor L of K + λI that is (L⁻¹k)ᵀ(L⁻¹Y), and each example adds one row to L and L⁻¹Y.
 */
class RidgeFit {
  readonly #classCount: number;
  readonly #rows: { point: Point; factor: Float32Array; diagonal: number; labels: number[] }[] = [];

  constructor(classCount: number) {
    this.#classCount = classCount;
  }

  add(point: Point, label: number): void {
    const factor = this.#solve(point);
    const diagonal = Math.sqrt(1 + RIDGE - dot(factor, factor));
    const labels = this.#combine(factor).map((score, index) => (Number(index === label) - score) / diagonal);
    this.#rows.push({ point, factor, diagonal, labels });
  }

  scores(point: Point): number[] {
    return this.#combine(this.#solve(point));
  }

  /** L⁻¹k, by forward substitution. */
  #solve(point: Point): Float32Array {
    const solved = new Float32Array(this.#rows.length);
    for (const [index, row] of this.#rows.entries()) {
      solved[index] = (likeness(row.point, point) - dot(row.factor, solved)) / row.diagonal;
    }
    return solved;
  }

  #combine(solved: Float32Array): number[] {
    const scores = new Array<number>(this.#classCount).fill(0);
    for (const [index, { labels }] of this.#rows.entries()) {
      for (let label = 0; label < scores.length; label++) scores[label] += solved[index] * labels[label];
    }
    return scores;
  }
}

/** Over the length of the first. */
function dot(a: Float32Array, b: Float32Array): number {
  let sum = 0;
  for (let at = 0; at < a.length; at++) sum += a[at] * b[at];
  return sum;
}
