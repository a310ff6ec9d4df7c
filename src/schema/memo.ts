/** Makes a cache of the `size` results that were used last, so that what schemas have in common is compiled once. */
export function memoise<Result>(size: number): (key: string, compute: () => Result) => Result {
  const results = new Map<string, Result>();
  return (key, compute) => {
    const result = results.has(key) ? (results.get(key) as Result) : compute();
    keepRecent(results, key, result, size);
    return result;
  };
}

/** Makes an entry the map's last, and past `size` entries forgets the one that was used longest ago. */
export function keepRecent<Value>(map: Map<string, Value>, key: string, value: Value, size: number): void {
  map.delete(key);
  map.set(key, value);
  if (map.size > size) map.delete(map.keys().next().value as string);
}

/** The map's value for `key`, made on first use. */
export function getOrMake<Key, Value>(
  map: { get(key: Key): Value | undefined; set(key: Key, value: Value): unknown },
  key: Key,
  make: () => Value,
): Value {
  let value = map.get(key);
  if (value === undefined) {
    value = make();
    map.set(key, value);
  }
  return value;
}
