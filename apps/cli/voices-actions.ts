import { existsSync } from "node:fs";
import { mkdir, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { parseYesNo } from "../../src/intents/utterance.ts";
import { getLocalizedMessage } from "../../src/messages/callsheet-error.ts";
import { voiceMessages } from "../../src/messages/voices.ts";
import { loadSettings } from "../../src/settings/settings.ts";
import {
  DOWNLOAD_BYTES,
  getVoicesDirectory,
  isNeuralEngineInstalled,
  NEURAL_VOICES,
} from "../../src/speech/neural/manifest.ts";
import { findSystemVoice } from "../../src/speech/system-voices.ts";
import type { VoiceEngine } from "../../src/speech/voice.ts";
import { LANGUAGES } from "../../src/text/localized.ts";
import { promptYesOrNo } from "./confirm.ts";
import { createProgressLine } from "./progress-line.ts";
import { localize, writeJson, writeMessages, writeStdout } from "./terminal.ts";

export function printVoices({ json }: { json?: boolean }): void {
  const { home, voiceEngine } = loadSettings();
  const installed = isNeuralEngineInstalled(home);
  const neural = LANGUAGES.flatMap((lang) =>
    NEURAL_VOICES.filter(({ language }) => language === lang).map(({ name, gender }, index) => ({
      engine: "neural",
      lang,
      name,
      gender,
      speaker: index + 1,
      installed,
    })),
  );
  const system = LANGUAGES.flatMap((lang) => {
    const name = findSystemVoice(lang, 0)?.program.name;
    return name ? [{ engine: "system", lang, name, gender: null, speaker: null, installed: true }] : [];
  });
  const voices = [...neural, ...system];
  if (json) return writeJson({ defaultEngine: voiceEngine ?? (installed ? "neural" : "system"), voices });
  for (const voice of voices) {
    const details = voice.gender ? [voiceMessages.speaker(voice.speaker), voiceMessages[voice.gender]] : [];
    const columns = [voice.engine, voice.lang, voice.name.padEnd(13), details.map((text) => localize(text)).join(", ")];
    writeStdout(`${voice.installed ? "✓" : "-"} ${columns.join("  ")}`.trimEnd());
  }
  writeMessages(
    installed ? voiceMessages.installed(getVoicesDirectory(home)) : voiceMessages.notInstalled(DOWNLOAD_BYTES),
  );
}

/** Progress is a status line on a terminal, and otherwise a line for each part. */
export async function installVoices(signal?: AbortSignal): Promise<void> {
  const { home } = loadSettings();
  const { installNeuralEngine } = await import("../../src/speech/neural/install.ts");
  const line = createProgressLine();
  let previousText = "";
  await installNeuralEngine(home, {
    signal,
    onProgress({ name, receivedBytes, totalBytes }) {
      const message = voiceMessages.downloading(name, receivedBytes, totalBytes);
      const text = process.stderr.isTTY ? localize(message) : name;
      if (text === previousText) return;
      previousText = text;
      if (process.stderr.isTTY) line.show(text);
      else writeMessages(message);
    },
  }).finally(() => line.clear());
  writeMessages(voiceMessages.installed(getVoicesDirectory(home)));
}

/**
 * On a terminal, asks whether to install the neural voices, unless they are installed or `engine` or the settings
 * choose the system voices. A refusal is remembered. If the installation fails, the render continues.
 */
export async function offerVoiceInstall(engine: VoiceEngine | undefined, signal?: AbortSignal): Promise<void> {
  const { home, voiceEngine } = loadSettings();
  const chosenEngine = engine ?? voiceEngine;
  const declinedPath = join(dirname(getVoicesDirectory(home)), "declined");
  const isDeclined = chosenEngine ? chosenEngine === "system" : existsSync(declinedPath);
  if (!process.stdin.isTTY || !process.stderr.isTTY || isDeclined || isNeuralEngineInstalled(home)) return;
  const answer = await promptYesOrNo(localize(voiceMessages.offer(DOWNLOAD_BYTES)), signal);
  signal?.throwIfAborted();
  if (answer === undefined) return;
  if (parseYesNo(answer))
    return installVoices(signal).catch((error: unknown) => {
      signal?.throwIfAborted();
      writeMessages(getLocalizedMessage(error));
    });
  await mkdir(dirname(declinedPath), { recursive: true, mode: 0o700 });
  await writeFile(declinedPath, "");
  if (!chosenEngine) writeMessages(voiceMessages.declined);
}
