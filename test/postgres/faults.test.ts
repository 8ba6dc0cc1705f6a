import { once } from "node:events";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { emptyCheckpoint } from "@langchain/langgraph";
import { expect, onTestFinished, test } from "vitest";
import { storeMessages } from "../../src/messages/store.ts";
import { openStore } from "../../src/runtime/open-store.ts";
import { createCheckpointer } from "../../src/store/create-checkpointer.ts";
import { createLeaseRepository } from "../../src/store/leases.ts";
import { ARTICLE, createTestAgent } from "../support/agent.ts";
import { startPostgres } from "../support/postgres.ts";
import { createTempDirectory } from "../support/temp-directory.ts";

function openTestStore(databaseUrl?: string) {
  const store = openStore(createTempDirectory(), { databaseUrl });
  onTestFinished(() => store.database.close());
  return store;
}

/** A way to the test's database that can lose a commit, or its answer, or everything. */
async function startFaultyProxy() {
  const url = new URL(process.env.CALLSHEET_DATABASE_URL!);
  const port = Number(url.port);
  const sockets = new Set<Socket>();
  const proxy = { atCommits: [] as ("before" | "after" | "none")[], isSilent: false };
  const server = createServer((clientSocket) => {
    const serverSocket = connect(port, "127.0.0.1");
    let dropsResponse = false;
    const disconnect = () => [clientSocket, serverSocket].forEach((socket) => socket.destroy());
    for (const socket of [clientSocket, serverSocket])
      sockets.add(socket.on("error", disconnect).on("close", disconnect));
    clientSocket.on("data", (data) => {
      const fault = data.includes("COMMIT") ? proxy.atCommits.shift() : undefined;
      dropsResponse = fault === "after";
      if (fault === "before") disconnect();
      else if (!proxy.isSilent) serverSocket.write(data);
    });
    serverSocket.on("data", (data) => (dropsResponse ? disconnect() : clientSocket.write(data)));
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  const dropAll = () => sockets.forEach((socket) => socket.destroy());
  onTestFinished(() => (server.close(), dropAll()));
  url.port = String((server.address() as AddressInfo).port);
  return Object.assign(proxy, { url: url.href, dropAll });
}

test.each([[["before"]], [["after"]], [["before", "after"]]] as const)(
  "a write whose connection is lost %j its commit happens once, with its result",
  async (faults) => {
    const proxy = await startFaultyProxy();
    const { events, tasks } = openTestStore(proxy.url);
    await events.append("t", { first: true });
    proxy.atCommits.push(...faults);
    await events.append("t", { second: true });
    proxy.atCommits.push(...faults);
    expect([await tasks.allocateNumber(), await tasks.allocateNumber()]).toEqual([1, 2]);
    expect(await events.listAfter("t", 0, 9)).toHaveLength(2);
    expect(proxy.atCommits).toEqual([]);
  },
);

test("a disconnected holder stops before its lease expires, and the next holder sees a takeover", async () => {
  const proxy = await startFaultyProxy();
  const lease = await createLeaseRepository(openTestStore(proxy.url).database, 6000).acquire("t");
  const { leases } = openTestStore();
  proxy.isSilent = true;
  const next = leases.acquire("t").then((nextLease) => ({ nextLease, hasStopped: lease.lost.aborted }));
  const { nextLease, hasStopped } = await next;
  expect([hasStopped, nextLease.isTakeover]).toEqual([true, true]);
  expect(lease.lost.reason.message).toBe(storeMessages.leaseRenewalFailed("t").en);
  proxy.isSilent = false;
  proxy.dropAll();
  await lease.release();
  expect(await leases.isHeld("t")).toBe(true);
  await nextLease.release();
});

test("writes, a lease, a listener and a waiting task all ride out a restart and a crash", async () => {
  const postgres = await startPostgres();
  onTestFinished(() => postgres.stop());
  const { events, leases, database } = openTestStore(postgres.url);
  const agent = createTestAgent({ databaseUrl: postgres.url });
  await agent.sendAll("make a script", ARTICLE, "that's all");
  const lease = await leases.acquire("t");
  const received: (string | undefined)[] = [];
  onTestFinished(database.listen("topic", (message) => received.push(message)));

  const done = new AbortController();
  const writers = ["a", "b", "c"].map(async (thread) => {
    let count = 0;
    for (; !done.signal.aborted; await sleep(2)) await events.append(thread, { count: ++count });
    const storedEvents = await events.listAfter(thread, 0, count + 9);
    expect(storedEvents.map(({ json }) => JSON.parse(json).count)).toEqual(
      Array.from({ length: count }, (_, index) => index + 1),
    );
  });
  await postgres.restart("fast");
  await sleep(300);
  let approved: ReturnType<typeof agent.send> | undefined;
  await postgres.restart("immediate", async () => {
    received.length = 0;
    approved = agent.send("approve");
    await sleep(4000);
  });
  expect((await approved)?.response.status).toBe("done");
  done.abort();
  await Promise.all(writers);

  await expect.poll(() => received).toEqual([undefined]);
  await database.notify("topic", "back");
  await expect.poll(() => received).toContain("back");
  expect(lease.lost.aborted).toBe(false);
  await lease.release();
});

test("a holder whose lease was taken over can write nothing, even before it notices", async () => {
  const { database, leases, events } = openTestStore();
  const saver = createCheckpointer(database);
  const configurable = { thread_id: "t", checkpoint_ns: "", checkpoint_id: "c" };
  const writes = [
    () => events.append("t", {}),
    () => saver.put({ configurable }, emptyCheckpoint(), { source: "loop", step: 0, parents: {} }, {}),
    () => saver.putWrites({ configurable }, [["__interrupt__", 1]], crypto.randomUUID()),
    () => saver.putWrites({ configurable }, [["channel", 1]], crypto.randomUUID()),
  ];
  const countRows = () =>
    Promise.all(
      ["events", "checkpoints", "checkpoint_writes"].map(
        async (table) => (await database.query(`SELECT 1 FROM ${table}`)).length,
      ),
    );
  const stale = await leases.acquire("t");
  for (const write of writes) await stale.runFenced<unknown>(write);
  expect(await countRows()).toEqual([1, 1, 2]);

  await database.query("UPDATE leases SET expires = 0");
  const next = await leases.acquire("t");
  for (const write of writes)
    await expect(stale.runFenced<unknown>(write)).rejects.toThrow(storeMessages.leaseLost("t").en);
  await stale.release();
  await expect(stale.runFenced(() => events.append("t", {}))).rejects.toThrow(storeMessages.leaseLost("t").en);
  expect([await countRows(), stale.lost.aborted]).toEqual([[1, 1, 2], true]);

  await next.release();
  await next.runFenced(() => events.append("t", {}));
  expect(await countRows()).toEqual([2, 1, 2]);
});
