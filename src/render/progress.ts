import { renderMessages } from "../messages/render.ts";
import type { Localized } from "../text/localized.ts";
import type { RenderContext } from "./render-context.ts";

/** Each event of a server's render is stored. */
const MIN_INTERVAL_MS = 500;
/** The rate of a shorter interval says little about the rest. */
const MIN_MEASURED_MS = 1000;
/** The weight of a new estimate of the finishing time against the previous one. */
const SMOOTHING = 0.3;

export interface Progress {
  message: Localized;
  /** The finished share of the stage's work, from 0 to 1. */
  share: number;
  done: number;
  total: number;
}

/**
 * Returns a function that reports the progress of one stage with the time left, to which it adds `laterSeconds` for the
 * stages after it. The rate is measured from the first progress, and so excludes the start of a browser or a model.
 */
export function createProgressReporter({ report }: RenderContext, laterSeconds = 0): (progress: Progress) => void {
  let origin: { timeMs: number; share: number } | undefined;
  let last: { timeMs: number; done: number } | undefined;
  let finishMs: number | undefined;
  return ({ message, share, done, total }) => {
    const timeMs = performance.now();
    if (share > 0) origin ??= { timeMs, share };
    if (last?.done === done && timeMs - last.timeMs < MIN_INTERVAL_MS) return;
    last = { timeMs, done };
    if (origin && share > origin.share && timeMs - origin.timeMs >= MIN_MEASURED_MS) {
      const estimateMs = timeMs + ((timeMs - origin.timeMs) * (1 - share)) / (share - origin.share);
      finishMs =
        finishMs === undefined || finishMs < timeMs ? estimateMs : finishMs + SMOOTHING * (estimateMs - finishMs);
    }
    if (finishMs === undefined) return report({ type: "progress", message, done, total });
    const secondsLeft = Math.ceil(Math.max(0, finishMs - timeMs) / 1000 + laterSeconds);
    report({ type: "progress", message: renderMessages.withTimeLeft(message, secondsLeft), done, total, secondsLeft });
  };
}
