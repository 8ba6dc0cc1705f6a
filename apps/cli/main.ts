#!/usr/bin/env node
import { applyTracingSetting } from "../../src/settings/tracing.ts";
import { runCli } from "./program.ts";
import { describeError, reportFailure } from "./terminal.ts";

applyTracingSetting();

// EPIPE from a consumer that closes the pipe early, such as `head`, is not an error.
process.stdout.on("error", (error: NodeJS.ErrnoException) => {
  if (error.code !== "EPIPE") reportFailure(describeError(error));
  process.exit();
});

void runCli(process.argv.slice(2));
