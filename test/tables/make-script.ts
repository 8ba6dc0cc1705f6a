import { join } from "node:path";
import type { CallsheetOptions } from "../../graphs/index.ts";
import { extractScene } from "../../src/mulmo/embed-scene.ts";
import { createTestAgent } from "../support/agent.ts";
import { createTempDirectory } from "../support/temp-directory.ts";

/** Runs `make` on one file. `charts` and `tables` hold the data of each such scene, as strings. */
export async function makeScript(fileName: string, content: string | Uint8Array, options: CallsheetOptions = {}) {
  const path = join(createTempDirectory({ [fileName]: content }), fileName);
  const { script, result } = await createTestAgent(options).make({ sources: [path], minutes: 2 });
  const beats = script!.beats.slice(1, -1);
  const scenes = beats.flatMap(({ image }) => extractScene(image) ?? []);
  return {
    path,
    result: result!,
    narration: beats.map(({ text }) => text).join(" "),
    charts: scenes
      .filter((scene) => scene.type === "chart")
      .map(({ labels, series, unit }) =>
        [...labels, ...series.flatMap(({ name, values }) => [name, ...values]), unit].map((text) => String(text ?? "")),
      ),
    tables: scenes
      .filter((scene) => scene.type === "table")
      .map(({ header, rows }) => [header, ...rows].flat().filter(Boolean)),
  };
}
