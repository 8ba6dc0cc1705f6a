import { AsyncLocalStorage } from "node:async_hooks";
import { setTimeout as sleep } from "node:timers/promises";
import { CallsheetError } from "../messages/callsheet-error.ts";
import { storeMessages } from "../messages/store.ts";
import type { Database } from "./database.ts";
import { getPidNamespaceId, isProcessRunning } from "./pid-namespace.ts";
import { hasRows } from "./rows.ts";

const DEFAULT_TTL_MS = 20_000;
const EXPIRE_ATTEMPTS_PER_TTL = 40;
const EXPIRE_SQL = "UPDATE leases SET expires = 0";
const POLL_INTERVAL_MS = 25;
const DEFAULT_ACQUIRE_TIMEOUT_MS = 10 * 60_000;

/** A lease that writes depend on. On Postgres it is checked inside each write's transaction. */
interface Fence {
  /** The holder's UUID. */
  holder: string;
  /** The lease was released normally, so no other holder has taken over its operation. */
  isReleased: boolean;
  /** Called when another holder has the lease. Returns the error for the rejected write. */
  onTakeover: () => unknown;
}

/** The fence of the current async context, so that it also covers writes inside a node or a checkpointer. */
export const fenceStorage = new AsyncLocalStorage<Fence | undefined>();

/** Fenced writes take this lock in shared mode, and a takeover takes it exclusively. */
export const getHolderLockName = (holder: string): string => `holder:${holder}`;

// Fractions of the lease's TTL.
const RENEWAL_TTL_FRACTION = 0.2;
const EXPIRY_TTL_FRACTION = 0.85;
/** A process that was stalled may still hold its lease, and has this long to confirm that by renewing it. */
const GRACE_TTL_FRACTION = 0.05;

/**
 * Calls `renew`, which resolves to false if another holder has the lease, until `stop` is called. `lost` aborts when
 * that happens or, if renewal keeps failing, before the lease can expire. `since` is a `performance.now()` timestamp no
 * later than the start of the TTL.
 */
function startLeaseRenewal(
  renew: () => Promise<boolean>,
  { thread, ttlMs, since }: { thread: string; ttlMs: number; since: number },
): { lost: AbortSignal; stop: () => void; onTakeover: Fence["onTakeover"] } {
  const lossController = new AbortController();
  let renewalTimer: NodeJS.Timeout | undefined;
  let expiryTimer: NodeJS.Timeout | undefined;
  let isStopped = false;
  const stopRenewal = (): void => {
    isStopped = true;
    clearTimeout(renewalTimer);
    clearTimeout(expiryTimer);
  };
  const markLeaseLost = (formatMessage: typeof storeMessages.leaseLost): void => {
    stopRenewal();
    lossController.abort(new CallsheetError("busy", formatMessage(thread)));
  };
  const scheduleRenewal = (ttlFraction: number): void =>
    void (renewalTimer = setTimeout(() => void attemptRenewal(), ttlFraction * ttlMs).unref());

  async function attemptRenewal(): Promise<void> {
    const startTimeMs = performance.now();
    const remainingMs = Math.max(since + EXPIRY_TTL_FRACTION * ttlMs - startTimeMs, GRACE_TTL_FRACTION * ttlMs);
    expiryTimer ??= setTimeout(() => markLeaseLost(storeMessages.leaseRenewalFailed), remainingMs).unref();
    const isRenewed = await renew().catch(() => undefined);
    if (isStopped) return;
    if (isRenewed === undefined) return scheduleRenewal(GRACE_TTL_FRACTION);
    if (!isRenewed) return markLeaseLost(storeMessages.leaseLost);
    clearTimeout(expiryTimer);
    [since, expiryTimer] = [startTimeMs, undefined];
    // The TTL counts from the start of the renewal, so a slow renewal shortens the delay until the next.
    scheduleRenewal(Math.max(0, RENEWAL_TTL_FRACTION - (performance.now() - startTimeMs) / ttlMs));
  }

  scheduleRenewal(RENEWAL_TTL_FRACTION);
  return {
    lost: lossController.signal,
    stop: stopRenewal,
    onTakeover: () => (markLeaseLost(storeMessages.leaseLost), lossController.signal.reason),
  };
}

interface LeaseRow {
  holder: string;
  host: string;
  pid: number;
  expires: number;
  now: number;
}

interface Lease {
  /** Aborts if the lease was taken over, or is about to expire because it cannot be renewed. */
  lost: AbortSignal;
  /** The previous holder died, so its operation may have stopped at any point. */
  isTakeover: boolean;
  /** On Postgres, every write that `operation` makes after a takeover is rejected, even before `lost` aborts. */
  runFenced<Result>(operation: () => Promise<Result>): Promise<Result>;
  release(): Promise<void>;
}

/** One run per thread, across processes. */
export interface LeaseRepository {
  /** Waits for the lease of `thread`, in FIFO order within one process. A dead holder's lease is taken over. */
  acquire(thread: string, options?: { signal?: AbortSignal; timeoutMs?: number }): Promise<Lease>;
  isHeld(thread: string): Promise<boolean>;
}

/** Expiry uses the database's clock, so clock skew between machines has no effect. */
export function createLeaseRepository(database: Database, ttlMs = DEFAULT_TTL_MS): LeaseRepository {
  const { query, createLockedQuery, now, kind } = database;
  const host = getPidNamespaceId(kind === "sqlite");
  const queues = new Map<string, Set<string>>();
  const expirySql = `${now} + ${ttlMs}`;

  const findLease = async (thread: string): Promise<LeaseRow | undefined> =>
    (await query<LeaseRow>(`SELECT holder, host, pid, expires, ${now} AS now FROM leases WHERE thread = ?`, thread))[0];
  const isLive = (row: LeaseRow): boolean => row.expires > row.now && (row.host !== host || isProcessRunning(row.pid));

  async function tryAcquireLease(thread: string, holder: string): Promise<Lease | null> {
    const previous = await findLease(thread);
    if (previous && isLive(previous)) return null;
    const since = performance.now();
    // Compare-and-swap: the lease is replaced only if it has not been renewed or acquired since it was read.
    const sql = `INSERT INTO leases (thread, holder, host, pid, expires) VALUES (?, ?, ?, ?, ${expirySql})
      ON CONFLICT (thread) DO UPDATE SET holder = excluded.holder, host = excluded.host, pid = excluded.pid,
        expires = excluded.expires, paused = 0 WHERE leases.holder = ? AND leases.expires = ? RETURNING holder`;
    const write = previous ? createLockedQuery(getHolderLockName(previous.holder)) : query;
    const values = [thread, holder, host, process.pid, previous?.holder ?? "", previous?.expires ?? 0];
    if (!(await hasRows(write, sql, ...values))) return null;

    const modifyOwnLease = (statementSql: string): Promise<boolean> =>
      hasRows(
        query,
        `${statementSql} WHERE thread = ? AND holder = ? AND expires > 0 RETURNING holder`,
        thread,
        holder,
      );
    const renewLease = (): Promise<boolean> => modifyOwnLease(`UPDATE leases SET expires = ${expirySql}`);
    // If an outage delayed the response, the lease may have expired since.
    if (performance.now() - since > ttlMs / 2 && !(await renewLease())) return null;
    /** Retries a release that failed on a full disk or an outage, so that the next holder need not wait for the TTL. */
    async function retryLeaseExpiry(): Promise<void> {
      for (let attemptCount = 0; attemptCount < EXPIRE_ATTEMPTS_PER_TTL; attemptCount++) {
        await sleep(ttlMs / EXPIRE_ATTEMPTS_PER_TTL, null, { ref: false });
        if ((await modifyOwnLease(EXPIRE_SQL).catch(() => null)) !== null) return;
      }
    }
    const { lost, stop, onTakeover } = startLeaseRenewal(renewLease, { thread, ttlMs, since });
    const fence = { holder, isReleased: false, onTakeover };
    async function releaseLease(): Promise<void> {
      stop();
      // An aborted operation may have stopped at any point. Expiring the lease signals a takeover to the next holder.
      const wasHeld = await modifyOwnLease(lost.aborted ? EXPIRE_SQL : "DELETE FROM leases").catch((error: unknown) => {
        void retryLeaseExpiry();
        throw error;
      });
      fence.isReleased = wasHeld && !lost.aborted;
    }
    return {
      lost,
      isTakeover: previous !== undefined,
      runFenced: (operation) => (kind === "postgres" ? fenceStorage.run(fence, operation) : operation()),
      // Unfenced, so that an operation that has lost another lease can still release this one.
      release: () => fenceStorage.run(undefined, releaseLease),
    };
  }

  return {
    async acquire(thread, { signal, timeoutMs = DEFAULT_ACQUIRE_TIMEOUT_MS } = {}) {
      const holder = crypto.randomUUID();
      const queue = queues.get(thread) ?? new Set();
      queues.set(thread, queue.add(holder));
      try {
        for (const deadline = Date.now() + timeoutMs; ; await sleep(POLL_INTERVAL_MS, null, { signal })) {
          const [first] = queue;
          const lease = first === holder && (await tryAcquireLease(thread, holder));
          if (lease) return lease;
          if (Date.now() >= deadline) throw new CallsheetError("busy", storeMessages.busy(thread));
        }
      } finally {
        queue.delete(holder);
        if (queue.size === 0) queues.delete(thread);
      }
    },
    async isHeld(thread) {
      const current = await findLease(thread);
      return current !== undefined && isLive(current);
    },
  };
}
