import { join } from "node:path";
import { scriptFormat } from "../../src/mulmo/script-format.ts";
import { readSource } from "../../src/sources/read-source.ts";
import { createTempDirectory } from "../support/temp-directory.ts";

/** Saves a file and reads it as `extract` does. */
export function readContent(name: string, content: string | Uint8Array, encoding?: string) {
  return readSource(join(createTempDirectory({ [name]: content }), name), {
    grant: "anywhere",
    encoding,
    formats: [scriptFormat],
  });
}
