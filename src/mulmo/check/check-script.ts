import { stat } from "node:fs/promises";
import { dirname, resolve } from "node:path";
import { type Grant, resolveGrantedPath } from "../../access/grant.ts";
import { CallsheetError, getLocalizedMessage } from "../../messages/callsheet-error.ts";
import { checkMessages } from "../../messages/script-check.ts";
import type { Localized } from "../../text/localized.ts";
import { readScript } from "../read-script.ts";
import { collectPathSources } from "../style-assets.ts";
import {
  findBeatIssues,
  findSceneIssues,
  findSlideIssues,
  findStyleSheetIssues,
  findVisualIssues,
} from "./beat-issues.ts";
import { listBeatDownloads, listStyleDownloads } from "./downloads.ts";
import { createFindings, type Finding, type ScriptIssue } from "./finding.ts";
import { type ParsedScript, parseScript } from "./parse-script.ts";

interface ScriptLocation {
  /** The script's directory, against which media paths are resolved. */
  directory: string;
  /** The paths that media may reference. Default: anywhere. */
  grant?: Grant;
}

/** Finds the problems of rendering `json` with mulmocast, in beat order. Schema errors suppress all other findings. */
export async function checkScript(json: unknown, location: ScriptLocation): Promise<Finding[]> {
  const { script, findings } = parseScript(json);
  if (!script) return findings;
  const { beats, ...style } = script;

  // mulmocast drops hidden beats before it does anything else.
  const visibleBeats = [...beats.entries()].filter(([, beat]) => !beat.hidden);
  const firstWithId = new Map(visibleBeats.toReversed().map(([index, { id }]) => [id, index]));
  const scriptIssues: ScriptIssue[] = [
    ...(await findFileIssues(style, location)),
    ...buildNetworkIssues(listStyleDownloads(script)),
    ...findStyleSheetIssues(script.textSlideParams?.cssStyles),
  ];
  if (visibleBeats.length === 0) scriptIssues.push(["all_hidden", checkMessages.allHidden]);
  const speakerNames = listUnvoicedSpeakers(json, script);
  if (speakerNames.length > 0) scriptIssues.push(["no_voices", checkMessages.noVoices(speakerNames)]);
  findings.push(...createFindings(null, scriptIssues));
  const speakers = [...Object.keys(script.speechParams.speakers), ...speakerNames];

  for (const [position, [index, beat]] of visibleBeats.entries()) {
    const issues = [
      ...findBeatIssues(beat, { script, speakers, index, isFirst: position === 0, firstWithId }),
      ...findVisualIssues(beat),
      ...findSlideIssues(beat),
      ...findSceneIssues(beat, script),
      ...(await findFileIssues(beat, location)),
      ...buildNetworkIssues(listBeatDownloads(beat)),
    ];
    findings.push(...createFindings(index, issues));
  }
  return findings;
}

/** A dialogue without `speechParams` expects voices from a presentation style, so its speaker names are not errors. */
function listUnvoicedSpeakers(json: unknown, { beats, speechParams }: ParsedScript): string[] {
  if (json instanceof Object && "speechParams" in json) return [];
  const speakerNames = [...new Set(beats.map(({ speaker }) => speaker))].filter((speaker) => speaker !== undefined);
  const isDialogue =
    speakerNames.length > 1 && beats.every(({ speaker }) => speaker && !(speaker in speechParams.speakers));
  return isDialogue ? speakerNames : [];
}

function buildNetworkIssues(downloads: string[]): ScriptIssue[] {
  return downloads.length > 0 ? [["network", checkMessages.network(downloads)]] : [];
}

async function findFileIssues(
  container: unknown,
  { directory, grant = "anywhere" }: ScriptLocation,
): Promise<ScriptIssue[]> {
  const issues: ScriptIssue[] = [];
  for (const path of new Set(collectPathSources(container).map((source) => source.path))) {
    try {
      const stats = await stat(await resolveGrantedPath(resolve(directory, path), grant)).catch(() => null);
      if (!stats?.isFile()) issues.push(["missing_file", checkMessages.missingFile(path)]);
    } catch (error) {
      issues.push(["missing_file", getLocalizedMessage(error)]);
    }
  }
  return issues;
}

type ScriptVerifier = (script: ParsedScript) => Promise<{ beat: number; message: Localized }[]>;

interface CheckFileOptions {
  grant: Grant;
  /** Finds the claims that the sources do not support. Default: claims are not checked. */
  verify?: ScriptVerifier;
}

/** Checks the script at `file`. A read failure is returned as an `unreadable` finding. */
export async function checkFile(file: string, { grant, verify }: CheckFileOptions): Promise<Finding[]> {
  const read = await readScript(file, grant).catch((error: unknown) =>
    error instanceof CallsheetError ? error : Promise.reject(error),
  );
  if (read instanceof CallsheetError) return createFindings(null, [["unreadable", read.localizedMessage]]);

  const findings = await checkScript(read.script, { directory: dirname(read.path), grant });
  const script = verify && parseScript(read.script).script;
  const claims = script ? await verify(script) : [];
  const unsupported = claims.flatMap(({ beat, message }) => createFindings(beat, [["unsupported", message]]));
  return [...findings, ...unsupported].toSorted((a, b) => (a.beat ?? -1) - (b.beat ?? -1));
}
