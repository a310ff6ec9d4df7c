/** A web stream of `items`, whose cancellation aborts the work behind them. */
export function toReadable<T>(items: AsyncIterable<T>, cancellation: AbortController): ReadableStream<T> {
  const iterator = items[Symbol.asyncIterator]();
  return new ReadableStream({
    async pull(stream) {
      const next = await iterator.next();
      if (next.done) stream.close();
      else stream.enqueue(next.value);
    },
    cancel: (reason) => cancellation.abort(reason),
  });
}
