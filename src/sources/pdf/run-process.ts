import { execFile, type ExecFileException } from "node:child_process";
import { promisify } from "node:util";

const TIMEOUT_MS = 120_000;
const MAX_OUTPUT_BYTES = 64e6;
/** The variables that the programs need to find their libraries and data. Includes no API key. */
const INHERITED_VARIABLE = /^(?:PATH|PATHEXT|HOME|SYSTEMROOT|TEMP|TMP|TMPDIR|(?:DY)?LD_LIBRARY_PATH|TESSDATA_PREFIX)$/i;

/** Runs `program` on `input` and returns its stdout. It has a timeout, and an abort or a crash ends only it. */
export async function runProcess(
  program: string,
  args: string[],
  input: Uint8Array,
  signal?: AbortSignal,
): Promise<Buffer> {
  const inherited = Object.entries(process.env).filter(([name]) => INHERITED_VARIABLE.test(name));
  // Tesseract's threads cost more than they gain when pages run in parallel.
  const env = { ...Object.fromEntries(inherited), OMP_THREAD_LIMIT: "1" };
  const limits = { timeout: TIMEOUT_MS, maxBuffer: MAX_OUTPUT_BYTES, killSignal: "SIGKILL", signal } as const;
  const execution = promisify(execFile)(program, args, { ...limits, env, encoding: "buffer", windowsHide: true });
  execution.child.stdin?.on("error", () => {}).end(input);
  const { stdout } = await execution.catch((cause: Omit<ExecFileException, "stderr"> & { stderr: Buffer }) => {
    const errorLine = /^\w*(?:error|exception)\b.{0,200}/im.exec(String(cause.stderr))?.[0];
    const reason = errorLine ?? `exit status ${cause.code ?? cause.signal}`;
    const message = cause.killed ? `timeout of ${TIMEOUT_MS / 1000} s` : reason;
    throw Object.assign(new Error(message, { cause }), { syscall: "spawn" });
  });
  return stdout;
}
