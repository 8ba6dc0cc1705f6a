/**
 * Assigns each unit of `contextual`, the pronunciation of a whole clause, to one of its words, by the minimum edit
 * distance from `isolated`, the pronunciation of each word alone. Returns the units of each word.
 */
export function alignPhonemes(isolated: string[][], contextual: string[]): string[][] {
  const source = isolated.flatMap((units, wordIndex) => units.map((unit) => ({ unit, wordIndex })));
  const width = contextual.length + 1;
  const costs = new Uint32Array((source.length + 1) * width);
  const getCost = (row: number, column: number): number => costs[row * width + column] ?? 0;
  // Units that share a sound, such as a vowel with and without stress, are a better match than unrelated ones.
  const getDiagonalCost = (row: number, column: number): number => {
    const [expected, actual] = [source[row - 1]?.unit ?? "", contextual[column - 1] ?? ""];
    return getCost(row - 1, column - 1) + (expected === actual ? 0 : expected.at(-1) === actual.at(-1) ? 1 : 3);
  };
  for (let row = 0; row <= source.length; row++)
    for (let column = 0; column < width; column++)
      costs[row * width + column] =
        row === 0 || column === 0
          ? 2 * (row + column)
          : Math.min(getDiagonalCost(row, column), getCost(row - 1, column) + 2, getCost(row, column - 1) + 2);

  const words = isolated.map((): string[] => []);
  for (let [row, column] = [source.length, contextual.length]; column > 0;) {
    const isMatch = row > 0 && getCost(row, column) === getDiagonalCost(row, column);
    if (!isMatch && row > 0 && getCost(row, column) === getCost(row - 1, column) + 2) row--;
    else {
      // An inserted unit belongs to the word before it.
      words[source[Math.max(0, row - 1)]?.wordIndex ?? 0]?.unshift(contextual[--column] ?? "");
      if (isMatch) row--;
    }
  }
  return words;
}
