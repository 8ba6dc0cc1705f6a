import { constants } from "node:os";
import { emitKeypressEvents, type Key } from "node:readline";

/** Shorter than the interval between any two typed keys. */
const BURST_INTERVAL_MS = 12;
/** A burst of more keys is a paste, whose next chunk may be delayed. */
const LONG_BURST_KEY_COUNT = 40;
const LONG_BURST_INTERVAL_MS = 80;
/** A bracketed paste with no end marker must not block keyboard input. */
const BRACKETED_PASTE_TIMEOUT_MS = 2000;
const PRINTABLE_TEXT_PATTERN = /^[\P{Cc}\t\r\n]+$/u;

/** Enables raw mode and bracketed paste, and restores the terminal on exit. Returns the Ctrl-Z handler. */
export function enterRawMode({ erase, redraw }: { erase: () => void; redraw: () => void }): () => void {
  function enableRawMode(): void {
    process.stdin.setRawMode(true);
    process.stdout.write("\u001b[?2004h");
  }
  function restoreTerminal(): void {
    erase();
    process.stdout.write("\u001b[?2004l");
    process.stdin.setRawMode(false);
  }
  enableRawMode();
  process.on("exit", restoreTerminal);
  for (const signal of ["SIGTERM", "SIGQUIT"] as const)
    process.on(signal, () => process.exit(128 + constants.signals[signal]));
  process.stdout.on("resize", redraw);
  return () => {
    if (process.platform === "win32") return;
    restoreTerminal();
    // Stops the whole process group, launcher included, as outside raw mode. The call returns after SIGCONT.
    process.kill(0, "SIGTSTP");
    enableRawMode();
  };
}

interface KeyListener {
  onKey(key: Key): void;
  onPaste(text: string): void;
  /** Called after all buffered input has been dispatched. */
  onFlush(): void;
}

/** Distinguishes keys from pastes by bracketed paste markers, or else by several lines arriving in one burst. */
export function readKeys(input: NodeJS.ReadStream, listener: KeyListener): void {
  let burst: Key[] = [];
  let isBracketedPaste = false;
  let timer: NodeJS.Timeout | undefined;

  function flushKeys(): void {
    const keys = burst;
    burst = [];
    const rawText = keys.map(({ sequence }) => sequence).join("");
    const text = rawText.replace(/\r\n?/g, "\n");
    if (isBracketedPaste || (PRINTABLE_TEXT_PATTERN.test(text) && text.trim().includes("\n"))) listener.onPaste(text);
    else if (PRINTABLE_TEXT_PATTERN.test(text) && keys.length > 1 && !text.includes("\t") && text.trim()) {
      listener.onPaste(text.replaceAll("\n", ""));
      if (text.endsWith("\n")) listener.onKey({ name: "return", sequence: "\r" });
    } else for (const key of keys) listener.onKey(key);
    isBracketedPaste = false;
    listener.onFlush();
  }

  emitKeypressEvents(input);
  input.on("keypress", (_: unknown, key: Key) => {
    if (key.name === "paste-start" || key.name === "paste-end") {
      flushKeys();
      isBracketedPaste = key.name === "paste-start";
    } else burst.push(key);
  });
  input.on("data", scheduleFlush);
  // A lone Escape is emitted only after a delay, with no `data` event.
  input.on("keypress", (_: unknown, key: Key) => key.name === "escape" && scheduleFlush());

  function scheduleFlush(): void {
    clearTimeout(timer);
    const burstIntervalMs = burst.length > LONG_BURST_KEY_COUNT ? LONG_BURST_INTERVAL_MS : BURST_INTERVAL_MS;
    // Timers run before input is polled, so after an event loop stall the rest of a paste may still be buffered.
    const scheduledTimer = setTimeout(
      () => setImmediate(() => timer === scheduledTimer && flushKeys()),
      isBracketedPaste ? BRACKETED_PASTE_TIMEOUT_MS : burstIntervalMs,
    );
    timer = scheduledTimer;
  }
}
