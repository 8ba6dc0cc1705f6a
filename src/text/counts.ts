export function sumValues(values: number[]): number {
  return values.reduce((total, value) => total + value, 0);
}

/** How often each item occurs. */
export function countOccurrences<Item>(items: Item[]): Map<Item, number> {
  const counts = new Map<Item, number>();
  for (const item of items) counts.set(item, (counts.get(item) ?? 0) + 1);
  return counts;
}

/** The values under each key, in the order given. */
export function groupByKey<Key, Value>(entries: (readonly [Key, Value])[]): Map<Key, Value[]> {
  const groups = new Map<Key, Value[]>();
  for (const [key, value] of entries) if (!groups.get(key)?.push(value)) groups.set(key, [value]);
  return groups;
}

/** Splits `items` into runs. An item joins the run before it if `isContinuation` holds for that run's last item. */
export function groupAdjacent<Item>(
  items: Item[],
  isContinuation: (item: Item, previous: Item, group: [Item, ...Item[]]) => unknown,
): [Item, ...Item[]][] {
  const groups: [Item, ...Item[]][] = [];
  for (const item of items) {
    const group = groups.at(-1);
    if (group && isContinuation(item, group.at(-1) ?? item, group)) group.push(item);
    else groups.push([item]);
  }
  return groups;
}

/** The first of `items` with the highest score. */
export function findMaxBy<Item>(items: Iterable<Item>, getScore: (item: Item) => number): Item | undefined {
  let [best, bestScore]: [Item | undefined, number] = [undefined, -Infinity];
  for (const item of items) {
    const score = getScore(item);
    if (score > bestScore) [best, bestScore] = [item, score];
  }
  return best;
}

/** Caches the results of `compute` by its argument. The cache is cleared when it exceeds `maxSize` entries. */
export function memoize<Key, Value>(compute: (key: Key) => Value, maxSize = Infinity): (key: Key) => Value {
  const cache = new Map<Key, Value>();
  return (key) => {
    if (cache.size > maxSize) cache.clear();
    if (!cache.has(key)) cache.set(key, compute(key));
    return cache.get(key) as Value;
  };
}
