import { join } from "node:path";
import { build } from "esbuild";

/** Runs only from source: the build replaces this module with its result. */
export async function bundlePage(): Promise<{ script: string; style: string }> {
  const { outputFiles } = await build({
    entryPoints: ["main.tsx", "styles/index.css"].map((file) => join(import.meta.dirname, file)),
    bundle: true,
    minify: true,
    format: "esm",
    charset: "utf8",
    write: false,
    outdir: "page",
  });
  const getOutputText = (extension: string): string =>
    outputFiles.find(({ path }) => path.endsWith(extension))?.text ?? "";
  return { script: getOutputText(".js"), style: getOutputText(".css") };
}
