export { createRuntime, type Runtime } from "../src/runtime/create-runtime.ts";
export { createClient, type Client } from "../src/runtime/create-client.ts";
export type { ClientOptions, Job, Report, RuntimeOptions } from "../src/runtime/options.ts";
export { openStore } from "../src/runtime/open-store.ts";
export type { ThreadEvent as RuntimeEvent } from "../src/events/events.ts";
export type { ThreadState } from "../src/tasks/task-step.ts";
export type { ThreadStatus } from "../src/runtime/thread-status.ts";
