/** `number` comes from one counter that all kinds share. */
export function formatTaskId(kind: string, number: number): string {
  return `${kind}-${String(number).padStart(3, "0")}`;
}

/** Converts `input` such as `mulmo-1` or `MULMO-001` to the canonical id. */
export function normalizeTaskId(input: string): string {
  const [, kind, number] = /^([a-z]+)-(\d{1,9})$/.exec(input.normalize("NFKC").trim().toLowerCase()) ?? [];
  return kind ? formatTaskId(kind, Number(number)) : input;
}
