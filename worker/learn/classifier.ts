/**
 * Kernel ridge regression from features to classes. A text's score for a class is near 1 if it is like that class's
 * examples and unlike the others', and near 0 for every class if it is like no example at all.
 */

/** How far the fit may miss an example. */
const RIDGE = 0.05;
/** How much more a close example counts than a distant one. */
const SHARPNESS = 3;

export interface Example {
  readonly features: Float32Array;
  /** The index of its class. */
  readonly label: number;
}

/** Gives a score for each class. */
export type Classifier = (features: Float32Array) => number[];

/**
 * `doubtful` examples are those that may be wrong for this set of classes. Each is scored by the other examples alone,
 * and takes part only if `isKept` says so for those scores.
 */
export function fitClassifier(
  classCount: number,
  examples: readonly Example[],
  doubtful: readonly Example[],
  isKept: (scores: number[]) => boolean,
): Classifier {
  const standardise = standardiser([...examples, ...doubtful].map(({ features }) => features));
  const fit = new RidgeFit(classCount);
  for (const { features, label } of examples) fit.add(standardise(features), label);
  const kept = doubtful.filter(({ features }) => isKept(fit.scores(standardise(features))));
  for (const { features, label } of kept) fit.add(standardise(features), label);
  return (features) => fit.scores(standardise(features));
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
  readonly #rows: { vector: Float32Array; factor: Float32Array; diagonal: number; labels: number[] }[] = [];

  constructor(classCount: number) {
    this.#classCount = classCount;
  }

  add(vector: Float32Array, label: number): void {
    const factor = this.#solve(vector);
    const diagonal = Math.sqrt(1 + RIDGE - dot(factor, factor));
    const labels = this.#combine(factor).map((score, index) => (Number(index === label) - score) / diagonal);
    this.#rows.push({ vector, factor, diagonal, labels });
  }

  scores(vector: Float32Array): number[] {
    return this.#combine(this.#solve(vector));
  }

  /** L⁻¹k, by forward substitution. */
  #solve(vector: Float32Array): Float32Array {
    const solved = new Float32Array(this.#rows.length);
    for (const [index, row] of this.#rows.entries()) {
      const likeness = Math.expm1(SHARPNESS * dot(row.vector, vector)) / Math.expm1(SHARPNESS);
      solved[index] = (likeness - dot(row.factor, solved)) / row.diagonal;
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
