import { basename, dirname, join, parse } from "node:path";
import { type Grant, resolveGrantedPath } from "../access/grant.ts";
import { CallsheetError } from "../messages/callsheet-error.ts";
import { renderMessages } from "../messages/render.ts";
import { scriptMessages } from "../messages/script.ts";
import { isReplaceable } from "../output/ownership.ts";
import { assertWritable, isDirectoryTarget, wrapFileErrors } from "../output/paths.ts";
import type { FileOwnershipRepository } from "../store/output-records.ts";
import type { OutputFormat } from "./render-context.ts";

export interface OutputPaths {
  output: string;
  /** Null unless the output is sound or video. */
  subtitles: string | null;
  chapters: string | null;
}

export interface OutputOptions {
  to: OutputFormat;
  /** A file or directory. Default: the script's directory and base name. */
  output?: string;
  /** Replace files that Callsheet did not write. Default: false. */
  force?: boolean;
  grant: Grant;
  files: FileOwnershipRepository;
}

/**
 * Resolves and validates the output paths. `defaultStem` is the default path without its extension. A generated name
 * gets a numeric suffix rather than replace an unmanaged file.
 */
export async function resolveOutputPaths(
  defaultStem: string,
  { to, output, force, grant, files }: OutputOptions,
): Promise<OutputPaths> {
  const path = output ? await resolveGrantedPath(output, grant) : dirname(defaultStem);
  const isDirectory = await isDirectoryTarget(output ?? "", path);
  if (!isDirectory && parse(path).ext.toLowerCase() !== `.${to}`)
    throw new CallsheetError("usage", renderMessages.wrongExtension(basename(path), to));

  return wrapFileErrors(output ?? path, async () => {
    await assertWritable(isDirectory ? path : dirname(path));
    for (let count = 1; ; count++) {
      const file = isDirectory ? join(path, `${basename(defaultStem)}${count > 1 ? `-${count}` : ""}.${to}`) : path;
      const getSidecarPath = (suffix: string): string | null =>
        to === "mp3" || to === "mp4" ? file.slice(0, -to.length) + suffix : null;
      const outputs = { output: file, subtitles: getSidecarPath("srt"), chapters: getSidecarPath("chapters.txt") };
      let conflictingPath: string | undefined;
      for (const one of Object.values(outputs)) {
        if (one && !(await isReplaceable(files, await resolveGrantedPath(one, grant))) && !force)
          conflictingPath ??= one;
      }
      if (!conflictingPath) return outputs;
      if (!isDirectory) throw new CallsheetError("output", scriptMessages.exists(conflictingPath));
    }
  });
}
