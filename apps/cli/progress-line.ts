import { terminalMessages } from "../../src/messages/cli.ts";
import { truncateToRow } from "./line-wrapping.ts";
import { localize, SIGINT_EXIT_CODE } from "./terminal.ts";

const SPINNER_FRAMES = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏";
export const SPINNER_FRAME_MS = 80;
const CLEAR_LINE_SEQUENCE = "\r\u001b[2K";

/** Launchers such as npx forward a SIGINT that the terminal has already delivered. */
const DUPLICATE_SIGINT_WINDOW_MS = 100;

interface ProgressLine {
  show(text: string): void;
  clear(): void;
}

export function prependSpinner(text: string): string {
  return `${SPINNER_FRAMES[Math.floor(performance.now() / SPINNER_FRAME_MS) % SPINNER_FRAMES.length]} ${text}`;
}

/** Creates a status line on stderr that is redrawn in place. It writes nothing unless stderr is a terminal. */
export function createProgressLine(): ProgressLine {
  let timer: NodeJS.Timeout | undefined;
  let displayText = "";
  const drawLine = (): void =>
    void process.stderr.write(CLEAR_LINE_SEQUENCE + truncateToRow(prependSpinner(displayText), process.stderr));
  return {
    show(text) {
      if (!process.stderr.isTTY || process.env.TERM === "dumb") return;
      displayText = text;
      timer ??= setInterval(drawLine, SPINNER_FRAME_MS).unref();
      drawLine();
    },
    clear() {
      if (timer) process.stderr.write(CLEAR_LINE_SEQUENCE);
      clearInterval(timer);
      timer = undefined;
    },
  };
}

/** The first Ctrl-C calls `onPause`; a second one exits. Returns a function that removes the handler. */
export function watchInterrupt(line: ProgressLine, onPause: () => void): () => void {
  let pausedAt = Infinity;
  const handleInterrupt = (): void => {
    if (performance.now() - pausedAt > DUPLICATE_SIGINT_WINDOW_MS) {
      line.clear();
      process.exit(SIGINT_EXIT_CODE);
    }
    if (pausedAt !== Infinity) return;
    pausedAt = performance.now();
    line.show(localize(terminalMessages.pausing));
    onPause();
  };
  process.on("SIGINT", handleInterrupt);
  return () => void process.off("SIGINT", handleInterrupt);
}
