import type { NumberedEvent } from "../server/client.ts";

export const KINDS = ["script", "revision", "dialogue", "code", "document", "data", "research", "chat"] as const;

/** One task of a simulated user, with every response and event that the user received. */
export interface Job {
  kind: (typeof KINDS)[number];
  tag: string;
  /** Inside the directory that the servers were granted. */
  directory: string;
  /** What the user does to it once it is running. */
  intervention: "none" | "pause" | "instruction";
  /** Empty for a job of plain commands. */
  thread: string;
  task?: string;
  /** Every request that was answered with 202. */
  accepted: { submission: string; route: string; text?: string }[];
  /** As they arrived, over however many connections. */
  events: NumberedEvent[];
  /** The script, as it was when the task was first seen completed. */
  script?: { beats: { text: string }[] };
  isDone: boolean;
}

/** Thrown when a user gives up. */
export class StuckError extends Error {}
