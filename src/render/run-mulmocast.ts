import { createHash } from "node:crypto";
import { mkdir, mkdtemp, readdir, readFile, writeFile } from "node:fs/promises";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import * as mulmocast from "mulmocast/browser";
import { z } from "zod";
import { CallsheetError } from "../messages/callsheet-error.ts";
import { renderMessages } from "../messages/render.ts";
import type { ParsedBeat, ParsedScript } from "../mulmo/check/parse-script.ts";
import { pathExists } from "../output/paths.ts";
import type { Settings } from "../settings/settings.ts";
import { extractFailureReason, findChromium, isRoot, runProgram } from "../speech/external-programs.ts";
import type { Localized } from "../text/localized.ts";
import { PAID_EXTENSION } from "./cache.ts";
import { resolveMulmocastAsset } from "./prepare-script.ts";
import type { RenderContext } from "./render-context.ts";
import type { PlannedBeat } from "./render-plan.ts";

/** The mulmocast action whose requests each output format needs. */
const BILLED_ACTIONS = { pdf: "pdf", mp3: "audio", mp4: "movie" } as const;

const PROVIDERS: Record<string, { agentName: string; keyName?: string }>[] = [
  mulmocast.provider2TTSAgent,
  mulmocast.provider2ImageAgent,
  mulmocast.provider2MovieAgent,
  mulmocast.provider2LLMAgent,
];

const secondsSchema = z.number().default(0);
const mulmocastOutputSchema = z.object({
  beats: z.array(
    z.object({
      startAt: secondsSchema,
      duration: secondsSchema,
      audioFile: z.string().optional(),
      imageFile: z.string().optional(),
      htmlImageFile: z.string().optional(),
    }),
  ),
});
type RenderedBeat = z.output<typeof mulmocastOutputSchema>["beats"][number];

interface PaidServicePlan {
  /** One line per service, with the amount of data and its recipient. Empty if all results are cached. */
  bill: Localized[];
  /** The API keys of only the services that the script uses. */
  env: Record<string, string>;
  /** The directory in which mulmocast caches paid results, even when a render fails. */
  directory: string;
  markPaid(): Promise<void>;
}

/** mulmocast caches images by beat id, so this replaces the ids in `script` by content hashes. */
export function assignContentIds({ beats, imageParams, movieParams, canvasSize }: ParsedScript): void {
  const visibleBeats = beats.filter(({ hidden }) => !hidden);
  for (const [index, beat] of visibleBeats.entries()) {
    const { text, speaker: _speaker, texts: _texts, ...visual } = beat;
    const isFromText = visual.enableLipSync || !(visual.image || visual.imagePrompt || visual.moviePrompt);
    beat.id = hashValue([visual, visual.id ?? index, isFromText && text, imageParams, movieParams, canvasSize]);
  }
}

/** Estimates the requests to paid services for `plannedBeats`, of the script at `path`. */
export async function planPaidServices(
  { script, path, to }: { script: ParsedScript; path: string; to: keyof typeof BILLED_ACTIONS },
  plannedBeats: PlannedBeat[],
  settings: Settings,
  context: RenderContext,
): Promise<PaidServicePlan> {
  const { imageParams, speechParams } = script;
  const directory = context.cache.getPath([path, imageParams.images], PAID_EXTENSION);
  const ownBeats = new Set(plannedBeats.map(({ scriptBeat }) => scriptBeat));
  // A beat may show the image of one that is not rendered, whose speech is not requested.
  const referents = new Set(plannedBeats.flatMap(({ visual }) => ("source" in visual ? visual.source : [])));
  const silence = { type: "audio", source: resolveMulmocastAsset("audio/silent60sec.mp3") } as const;
  const beats = [
    ...ownBeats,
    ...[...referents].flatMap((beat) => (ownBeats.has(beat) ? [] : { ...beat, audio: silence })),
  ];

  const env: Record<string, string> = {};
  const totals = new Map<string, { process: string; recipient: string; requests: number; characters: number }>();
  const receipts: string[] = [];
  for (const use of mulmocast.estimateUsage(
    { ...script, beats },
    {
      processes: mulmocast.actionEstimateProcesses[BILLED_ACTIONS[to]],
    },
  )) {
    const keyName = PROVIDERS.map((table) => table[use.provider]?.keyName).find(Boolean);
    if (!keyName) continue;
    const key = use.provider === "openai" ? settings.apiKey : process.env[keyName];
    const keyWarning = use.provider === "openai" ? settings.keyWarning : undefined;
    if (!key) throw new CallsheetError("settings", keyWarning ?? renderMessages.noKey(use.provider, keyName));
    env[keyName] = key;
    // An API key is sent only to the server that it was configured for.
    const server = use.provider === "openai" ? settings.baseUrl : undefined;
    if (server) env.OPENAI_BASE_URL = server.replace(/\?.*/, "");

    const beat = beats[use.beatIndex ?? -1];
    const isSpoken = use.process === "tts" || use.process === "translate";
    const subject = isSpoken ? [beat?.text, beat?.speaker, beat?.speechOptions, speechParams] : beat?.id;
    const receipt = join(directory, hashValue([use.process, use.refKey, subject]));
    if (await pathExists(receipt)) continue;
    receipts.push(receipt);
    const beatNumber = plannedBeats[use.beatIndex ?? -1]?.number;
    if (beatNumber) context.uncachedBeats.add(beatNumber);
    const recipient = `${server ? new URL(server).host : use.provider} (${use.model})`;
    const total = totals.get(use.process + recipient) ?? {
      process: use.process,
      recipient,
      requests: 0,
      characters: 0,
    };
    total.requests++;
    total.characters += isSpoken ? (beat?.text.length ?? 0) : 0;
    totals.set(use.process + recipient, total);
  }
  return {
    bill: Array.from(totals.values(), renderMessages.willSend),
    env,
    directory,
    async markPaid() {
      await mkdir(directory, { recursive: true });
      for (const receipt of receipts) await writeFile(receipt, "");
    },
  };
}

function hashValue(value: unknown): string {
  return `b${createHash("sha256").update(JSON.stringify(value)).digest("hex").slice(0, 24)}`;
}

/** A script with the services that it may use. */
export interface MulmocastJob {
  script: ParsedScript;
  paid: PaidServicePlan | null;
}

/**
 * Runs mulmocast on `beats` in a child process and a private directory, with no `.env` and only the API keys of `paid`.
 * Its audio has only the sound of movies, since speech and music are mixed afterwards.
 */
export async function runMulmocast(
  action: "audio" | "images" | "movie",
  beats: ParsedBeat[],
  { script, paid }: MulmocastJob,
  context: RenderContext,
): Promise<{ file: string; beats: RenderedBeat[] }> {
  const directory = await mkdtemp(join(context.directory, "mulmocast-"));
  const audioParams = {
    ...script.audioParams,
    // Lip sync without speech follows the music. The default music is a download.
    bgm:
      (beats.some(({ enableLipSync }) => enableLipSync) && script.audioParams.bgm) ||
      resolveMulmocastAsset("audio/silent60sec.mp3"),
    bgmVolume: 0,
    // With `ttsVolume` set, mixing does not attenuate the movies.
    ttsVolume: 0,
  };
  await writeFile(join(directory, "script.json"), JSON.stringify({ ...script, audioParams, beats }));
  // Without this file, mulmocast reads the configuration in the user's home directory.
  await writeFile(join(directory, "mulmo.config.json"), "{}");
  const bin = join(dirname(createRequire(import.meta.url).resolve("mulmocast")), "cli/bin.js");
  const buildCacheArgs = (flag: string, name: string): string[] => (paid ? [flag, join(paid.directory, name)] : []);
  const directoryArgs = [
    ...(action === "images" ? [] : buildCacheArgs("-a", "audio")),
    ...(action === "audio" ? [] : buildCacheArgs("-i", "images")),
  ];
  // Imported late, since it loads an HTTP client.
  const proxy = await (await import("../access/proxy.ts")).prepareChildProxy(directory);
  const args = [...proxy.nodeArgs, bin, action, "script.json", "-o", "out", ...directoryArgs];
  const output = await runProgram(process.execPath, args, {
    name: "mulmocast",
    directory,
    signal: context.signal,
    // mulmocast disables Chromium's sandbox when CI is "true".
    env: { ...paid?.env, ...proxy.env, PUPPETEER_EXECUTABLE_PATH: findChromium() ?? "", CI: String(isRoot) },
    secrets: Object.values(paid?.env ?? {}),
  });

  const outputDirectory = join(directory, "out");
  const name = (await readdir(outputDirectory).catch(() => [])).find((one) =>
    one.endsWith(action === "movie" ? ".mp4" : "_studio.json"),
  );
  // mulmocast can exit with code 0 and no output file.
  if (!name) throw new CallsheetError("output", renderMessages.failed("mulmocast", extractFailureReason(output)));
  const studio = mulmocastOutputSchema.parse(
    JSON.parse(await readFile(join(outputDirectory, "script_studio.json"), "utf8")),
  );
  return { file: join(outputDirectory, name), beats: studio.beats };
}
