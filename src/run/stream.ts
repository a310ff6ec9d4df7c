/** Work under way. Each iterator gets every item from the first, however late it starts, and the work waits for none. */
export interface Stream<Item, Result> extends AsyncIterable<Item> {
  readonly result: Promise<Result>;
}

/** Starts `work` at once. If it rejects, so does `result`, and iterators throw after their last item. */
export function startStream<Item, Result>(work: (emit: (item: Item) => void) => Promise<Result>): Stream<Item, Result> {
  const items: Item[] = [];
  const waiting: (() => void)[] = [];
  let ended = false;
  const wake = () => {
    for (const resume of waiting.splice(0)) resume();
  };
  const end = () => {
    ended = true;
    wake();
  };

  const result = work((item) => {
    items.push(item);
    wake();
  });
  // This also marks a rejection as handled, for callers who only iterate.
  result.then(end, end);

  return {
    result,
    async *[Symbol.asyncIterator]() {
      let next = 0;
      while (next < items.length || !ended) {
        if (next < items.length) yield items[next++];
        else await new Promise<void>((resume) => waiting.push(resume));
      }
      await result;
    },
  };
}
