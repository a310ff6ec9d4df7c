/**
 * Work that is under way. Iterate it for its items, or await its `result`, or both. Each iterator gets every item from
 * the first, however late it starts, and a slow iterator does not hold the work up.
 */
export interface Stream<Item, Result> extends AsyncIterable<Item> {
  readonly result: Promise<Result>;
}

/**
 * Starts `work` at once. If it rejects, so does `result`, and iterators throw after their last item. `delivered`
 * resolves once every iterator has dealt with the items so far, or in the next task if one of them takes longer.
 */
export function startStream<Item, Result>(
  work: (emit: (item: Item) => void, delivered: () => Promise<void>) => Promise<Result>,
): Stream<Item, Result> {
  const items: Item[] = [];
  const waiting: (() => void)[] = [];
  let iterators = 0;
  let ended = false;
  let onDelivered: (() => void) | undefined;
  const wake = () => {
    for (const resume of waiting.splice(0)) resume();
  };
  const end = () => {
    ended = true;
    wake();
  };
  const checkDelivery = () => {
    if (waiting.length === iterators) onDelivered?.();
  };

  const result = work(
    (item) => {
      items.push(item);
      wake();
    },
    () =>
      new Promise((resolve) => {
        const timer = setTimeout(resolve);
        onDelivered = () => resolve(void clearTimeout(timer));
        checkDelivery();
      }),
  );
  // This also marks a rejection as handled, for callers who only iterate.
  result.then(end, end);

  return {
    result,
    async *[Symbol.asyncIterator]() {
      iterators++;
      try {
        for (let next = 0; next < items.length || !ended; ) {
          if (next < items.length) yield items[next++];
          else {
            await new Promise<void>((resume) => {
              waiting.push(resume);
              checkDelivery();
            });
          }
        }
      } finally {
        iterators--;
        checkDelivery();
      }
      await result;
    },
  };
}
