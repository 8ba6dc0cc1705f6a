import { syncBuiltinESMExports } from "node:module";
import timers from "node:timers/promises";
import { onTestFinished, vi } from "vitest";

/** A promise that stays pending until `open` is called. Orders concurrent steps without a sleep. */
export function createLatch() {
  let open = () => {};
  const opened = new Promise<void>((resolve) => (open = resolve));
  return { opened, open };
}

/** Stops `Date.now` until the test ends, so that a delay computed from a deadline is exact. */
export function freezeClock() {
  vi.spyOn(Date, "now").mockReturnValue(Date.now());
}

/**
 * Makes `setTimeout` of node:timers/promises resolve at once until the test ends. Returns a function that lists the
 * requested delays in milliseconds. `vi.mock` would leak into the other files of the same worker.
 */
export function skipDelays() {
  const sleep = vi.spyOn(timers, "setTimeout").mockResolvedValue(undefined);
  syncBuiltinESMExports();
  onTestFinished(() => {
    sleep.mockRestore();
    syncBuiltinESMExports();
  });
  return () => sleep.mock.calls.map(([delayMs]) => delayMs ?? 0);
}
