import { setTimeout as sleep } from "node:timers/promises";
import { createApiClient, type NumberedEvent } from "../server/client.ts";
import { StuckError, type Job } from "./job.ts";
import { TOKEN, type Deployment } from "./deployment.ts";

/** Three times what a takeover may take. */
export const IDLE_TIMEOUT_MS = 90_000;
const RUN_TIMEOUT_MS = 600_000;
const TICK_MS = 500;
const RETRY_DELAY_MS = 200;

export type Session = ReturnType<typeof createSession>;

/** An HTTP client for one job, which retries across faults. */
export function createSession(deployment: Deployment, job: Job) {
  const client = createApiClient({ url: `http://127.0.0.1:${deployment.proxies.clients.port}`, token: TOKEN });

  /** Retries `attempt` until it returns a result, or the thread has been silent for too long while a server was up. */
  async function retryUntilResult<Result>(
    description: string,
    attempt: () => Promise<Result | undefined>,
  ): Promise<Result> {
    const timer = new AbortController();
    const tries = async () => {
      for (; ; await sleep(RETRY_DELAY_MS, null, timer)) {
        // `fetch` reports a lost connection as a TypeError.
        const result = await attempt().catch((error) =>
          error instanceof TypeError ? undefined : Promise.reject(error),
        );
        if (result !== undefined) return result;
      }
    };
    const watch = async (): Promise<never> => {
      let [idleMs, seen] = [0, job.events.length];
      for (let all = 0; idleMs < IDLE_TIMEOUT_MS && all < RUN_TIMEOUT_MS; all += TICK_MS) {
        await sleep(TICK_MS, null, timer);
        if (job.events.length > seen) [idleMs, seen] = [0, job.events.length];
        else if (deployment.children.ports().length > 0) idleMs += TICK_MS;
      }
      throw new StuckError(description);
    };
    return Promise.race([tries(), watch()]).finally(() => timer.abort());
  }

  const request = (method: string, path: string) =>
    retryUntilResult(`no answer to ${method} ${path}`, async () => {
      const answer = await client.send(method, path);
      return answer.status >= 500 ? undefined : answer;
    });

  /** Returns the submission's id, or undefined if it was refused or got no answer. */
  async function send(path: string, body?: object): Promise<string | undefined> {
    const answer = await client.send("POST", path, body).catch(() => undefined);
    deployment.children.log(`${job.tag} POST ${path}: ${answer?.status} ${answer?.text}`);
    const submission = answer?.status === 202 ? answer.json?.submission : undefined;
    if (submission) job.accepted.push({ submission, route: path.split("/").at(-1)!, text: Object(body).text });
    else await sleep(RETRY_DELAY_MS);
    return submission;
  }

  const findEnd = (submission: string) =>
    job.events.filter((event) => event.type === "end").find((event) => event.submission === submission);

  /** Follows the thread from the last event seen, as a browser does, to the end of the submission. */
  const follow = (submission: string, onEvent?: (event: NumberedEvent) => Promise<void>) =>
    retryUntilResult(`no end to ${submission}`, async () => {
      if (findEnd(submission)) return findEnd(submission);
      for await (const event of client.events(job.thread, job.events.at(-1)?.id)) {
        job.events.push(event);
        if (event.type === "node_end" || event.type === "artifact") deployment.progress++;
        if (event.type === "error") deployment.children.log(`${job.tag} received the error: ${event.message}`);
        await onEvent?.(event);
        if (event.type === "end" && event.submission === submission) return event;
      }
      return undefined;
    });

  return {
    client,
    retryUntilResult,
    request,
    send,
    follow,
    findEnd,
    get: async (path: string) => (await request("GET", path)).json,
  };
}
