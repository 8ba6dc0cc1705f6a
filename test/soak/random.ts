import { createHash } from "node:crypto";

export type Random = ReturnType<typeof createRandom>;

/** Seeded choices. Each name has its own sequence, so what one actor draws does not depend on another's timing. */
export function createRandom(seed: number, name: string) {
  let drawCount = 0;
  const next = () => createHash("sha256").update(`${seed} ${name} ${drawCount++}`).digest().readUInt32BE() / 2 ** 32;
  return {
    nextBoolean: (probability: number) => next() < probability,
    nextInteger: (min: number, max: number) => min + Math.floor(next() * (max - min + 1)),
    pick: <Item>(items: readonly Item[]) => items[Math.floor(next() * items.length)]!,
  };
}
