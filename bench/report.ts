/** One measurement, and the peer's if there is one. */
export interface Row {
  label: string;
  value: number;
  peer?: number;
  unit: string;
  /** The upper bound of `value / peer`, or of `value` if there is no peer. */
  max?: number;
  /** The lower bound, likewise. */
  min?: number;
}

export function computeMedian(values: number[]) {
  return values.toSorted((one, other) => one - other)[Math.floor(values.length / 2)]!;
}

/** Interleaves the runs of `contenders`, so that background load affects them equally. Returns the median of each. */
export async function measureInterleaved(rounds: number, contenders: (() => Promise<number>)[]) {
  const samples = contenders.map((): number[] => []);
  for (let round = 0; round < rounds; round++) {
    for (const [index, contender] of contenders.entries()) samples[index]!.push(await contender());
  }
  return samples.map(computeMedian);
}

export async function measureMilliseconds(operation: () => unknown) {
  const startTimeMs = performance.now();
  await operation();
  return performance.now() - startTimeMs;
}

export const HEADER = "| Measure | Callsheet | Peer | Ratio | Target |\n|---|---|---|---|---|";

export function isMissed({ value, peer = 1, max = Infinity, min = -Infinity }: Row) {
  return !(value / peer <= max && value / peer >= min);
}

export function formatRow(row: Row) {
  const { label, value, peer, unit, max, min } = row;
  const formatNumber = (value: number) =>
    value.toLocaleString("en", value >= 1000 ? { maximumFractionDigits: 0 } : { maximumSignificantDigits: 3 });
  const bound = max !== undefined ? `≤ ${formatNumber(max)}` : min !== undefined && `≥ ${formatNumber(min)}`;
  const target = bound
    ? `${bound}${peer === undefined ? ` ${unit}` : ""}, ${isMissed(row) ? "**missed**" : "met"}`
    : "";
  const peerCells = peer === undefined ? ["", ""] : [`${formatNumber(peer)} ${unit}`, formatNumber(value / peer)];
  return `| ${[label, `${formatNumber(value)} ${unit}`, ...peerCells, target].join(" | ")} |`;
}
