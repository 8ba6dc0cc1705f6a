import { writeFile } from "node:fs/promises";
import { join, relative, resolve } from "node:path";
import { build, type Plugin } from "esbuild";

/** Modules whose actions take less time to run than a separate chunk would take to load. */
const INLINED_MODULES = ["apps/cli/tasks.ts"];

/**
 * Bundles the CLI entry point as CommonJS, since Node's ES module loader adds about 50% to its startup time. Returns
 * the lazily imported modules, to be bundled in `outputDirectory` as `NAME.mjs`.
 */
export async function bundleEntry(
  outputDirectory: string,
  sourcemap: false | "external",
): Promise<Record<string, string>> {
  const lazyEntries: Record<string, string> = {};
  const externalizeLazyImports: Plugin = {
    name: "leave-out",
    setup: (bundler) =>
      bundler.onResolve({ filter: /./ }, ({ kind, path, resolveDir }) => {
        if (kind !== "dynamic-import") return undefined;
        if (!path.startsWith(".")) return { external: true };
        const file = resolve(resolveDir, path);
        if (INLINED_MODULES.some((inlinedPath) => resolve(inlinedPath) === file)) return undefined;
        const name = relative(".", file).replace(/\.ts$/, "").replace(/[/\\]/g, "-");
        lazyEntries[name] = file;
        return { path: `./${name}.mjs`, external: true };
      }),
  };
  await build({
    entryPoints: ["apps/cli/main.ts"],
    outfile: join(outputDirectory, "callsheet.js"),
    bundle: true,
    format: "cjs",
    platform: "node",
    target: "node20",
    external: ["better-sqlite3"],
    minifyWhitespace: true,
    sourcemap,
    logLevel: "warning",
    logOverride: { "empty-import-meta": "error" },
    plugins: [externalizeLazyImports],
  });
  await writeFile(join(outputDirectory, "package.json"), '{ "type": "commonjs" }\n');
  return lazyEntries;
}
