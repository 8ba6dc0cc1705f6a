import { createHash } from "node:crypto";
import { createReadStream, createWriteStream, existsSync } from "node:fs";
import { appendFile, mkdir, readdir, rename, rm, stat, writeFile } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { text as readText } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import spawn from "cross-spawn";
import { fetch } from "undici";
import { createDispatcher } from "../../access/proxy.ts";
import { redactUrl } from "../../access/redact-url.ts";
import { CallsheetError } from "../../messages/callsheet-error.ts";
import { voiceMessages } from "../../messages/voices.ts";
import { runWithFileLock } from "../../output/file-lock.ts";
import {
  DOWNLOAD_BYTES,
  DURATION_TENSOR,
  getInstalledMarkerPath,
  getVoicesDirectory,
  MODEL_COMMIT,
  MODEL_FILE,
  MODEL_REPOSITORY,
  PACKAGES,
  type PinnedFile,
  type PinnedPackage,
  SUPPORTED_PLATFORM,
  TOKENIZER_FILE,
} from "./manifest.ts";
import { openRuntime } from "./runtime.ts";

interface InstallOptions {
  signal?: AbortSignal;
  /** `name` is the package or file being fetched. */
  onProgress?: (progress: { name: string; receivedBytes: number; totalBytes: number }) => void;
}

/** Protocol Buffers field numbers: `ValueInfoProto.name`, `GraphProto.output` and `ModelProto.graph`. */
const OUTPUT_FIELD_PATH = [1, 12, 7];

/**
 * Installs the runtime, model and voices in `home`. Each part is verified and then moved into place, so an interrupted
 * installation continues with the parts that are missing.
 */
export async function installNeuralEngine(home: string, { signal, onProgress }: InstallOptions = {}): Promise<void> {
  const platform = `${process.platform}-${process.arch}`;
  if (!SUPPORTED_PLATFORM.test(platform)) throw new CallsheetError("settings", voiceMessages.unsupported(platform));
  const directory = getVoicesDirectory(home);
  await mkdir(home, { recursive: true, mode: 0o700 });
  await mkdir(directory, { recursive: true });
  await runWithFileLock(directory, async () => {
    let completedBytes = 0;
    const reportProgress = (name: string, bytes: number): void =>
      onProgress?.({ name, receivedBytes: completedBytes + bytes, totalBytes: DOWNLOAD_BYTES });
    for (const file of [TOKENIZER_FILE, MODEL_FILE]) {
      const path = join(directory, basename(file.path));
      if (!existsSync(path)) {
        const partialPath = `${path}.partial`;
        await downloadFile(file, partialPath, (bytes) => reportProgress(basename(path), bytes), signal);
        if (file === MODEL_FILE) await appendFile(partialPath, encodeGraphOutput(DURATION_TENSOR));
        await rename(partialPath, path);
      }
      completedBytes += file.bytes;
    }
    for (const pinned of PACKAGES) {
      reportProgress(pinned.name, 0);
      await installPackage(pinned, directory, signal);
      completedBytes += pinned.bytes;
    }
    const runtime = openRuntime(directory, signal);
    await runtime.infer({ phonemes: "ə", voice: "af_heart", speed: 1 }).finally(() => runtime.close());
    await writeFile(getInstalledMarkerPath(home), "");
  });
}

/** Bytes that, appended to an ONNX file, declare `tensorName` as a further output: repeated messages are merged. */
function encodeGraphOutput(tensorName: string): Buffer {
  return OUTPUT_FIELD_PATH.reduce(
    (payload, field) => Buffer.concat([Buffer.from([(field << 3) | 2, payload.length]), payload]),
    Buffer.from(tensorName),
  );
}

/** Downloads `file` to `path`, continuing after the bytes that `path` already has. */
async function downloadFile(
  file: PinnedFile,
  path: string,
  onBytes: (receivedBytes: number) => void,
  signal?: AbortSignal,
): Promise<void> {
  const endpoint = (process.env.HF_ENDPOINT?.trim() || "https://huggingface.co").replace(/\/+$/, "");
  const url = `${endpoint}/${MODEL_REPOSITORY}/resolve/${MODEL_COMMIT}/${file.path}`;
  const existingBytes = (await stat(path).catch(() => null))?.size ?? 0;
  const dispatcher = createDispatcher();
  try {
    const isResumed = existingBytes > 0 && existingBytes < file.bytes;
    const headers: Record<string, string> = isResumed ? { range: `bytes=${existingBytes}-` } : {};
    const { body, ok, status } = await fetch(url, { dispatcher, headers, signal });
    if (!ok || !body) throw new Error(`HTTP ${status}`);
    let receivedBytes = status === 206 ? existingBytes : 0;
    await pipeline(
      async function* () {
        for await (const chunk of body) {
          yield chunk;
          onBytes((receivedBytes += chunk.length));
          if (receivedBytes > file.bytes) return;
        }
      },
      createWriteStream(path, { flags: status === 206 ? "a" : "w" }),
    );
  } catch (error) {
    signal?.throwIfAborted();
    const cause = error instanceof Error && error.cause instanceof Error ? error.cause : error;
    const reason = (cause instanceof Error ? cause.message : String(cause)).replaceAll(url, redactUrl(url));
    throw new CallsheetError("settings", voiceMessages.downloadFailed(redactUrl(url), reason), { cause });
  } finally {
    await dispatcher.destroy();
  }
  await verifyFile(path, "sha256", "hex", file.sha256);
}

/** `npm pack` applies the user's registry, credentials, proxy and cache. */
async function installPackage(pinned: PinnedPackage, directory: string, signal?: AbortSignal): Promise<void> {
  const target = join(directory, "node_modules", pinned.name);
  if (existsSync(target)) return;
  const staging = join(directory, "staging");
  const runCommand = async (command: string, args: string[]): Promise<void> => {
    const child = spawn(command, args, { cwd: staging, signal, stdio: ["ignore", "ignore", "pipe"] });
    const exit = new Promise((resolve) => child.on("error", resolve).on("close", resolve));
    const [result, stderr] = await Promise.all([exit, child.stderr ? readText(child.stderr) : ""]);
    signal?.throwIfAborted();
    if (result === 0) return;
    const reason = (stderr || String(result))
      .replace(/^npm (?:error|ERR!) ?/gm, "")
      .split("\n", 3)
      .join(" ");
    throw new CallsheetError("settings", voiceMessages.packageFailed(pinned.name, command, reason.trim()));
  };
  await rm(staging, { recursive: true, force: true });
  await mkdir(staging);
  const flags = ["--ignore-scripts", "--loglevel=error", "--pack-destination=.", "--dry-run=false"];
  await runCommand("npm", ["pack", `${pinned.name}@${pinned.version}`, ...flags]);
  const [tarball = ""] = await readdir(staging);
  await verifyFile(join(staging, tarball), "sha512", "base64", pinned.integrity.replace("sha512-", ""));
  await runCommand("tar", ["-xzf", tarball, ...pinned.paths.map((path) => `package/${path}`)]);
  await mkdir(dirname(target), { recursive: true });
  await rename(join(staging, "package"), target);
  await rm(staging, { recursive: true });
}

/** Deletes the file at `path` and throws, unless its digest is `expected`. */
async function verifyFile(
  path: string,
  algorithm: string,
  encoding: "hex" | "base64",
  expected: string,
): Promise<void> {
  const hash = createHash(algorithm);
  for await (const chunk of createReadStream(path)) hash.update(chunk);
  if (hash.digest(encoding) === expected) return;
  await rm(path);
  throw new CallsheetError("settings", voiceMessages.wrongChecksum(basename(path, ".partial")));
}
