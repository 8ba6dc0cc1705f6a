const TRACING_VARIABLE = /^LANG(?:SMITH|CHAIN)_TRACING(?:_V2)?$/i;

/** Makes `CALLSHEET_TRACING=1` the only switch for LangSmith tracing in this process, since a trace uploads the sources. */
export function applyTracingSetting(env: NodeJS.ProcessEnv = process.env): void {
  for (const name of Object.keys(env)) if (TRACING_VARIABLE.test(name)) delete env[name];
  if (env.CALLSHEET_TRACING?.trim() === "1") env.LANGSMITH_TRACING = "true";
}
