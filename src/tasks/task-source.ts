import { z } from "zod";

export const DEFAULT_SOURCE_PRIORITY = 5;

/** An entry in a task's source list. `document` is the id of its text in the store. */
export const taskSourceSchema = z.object({
  id: z.string(),
  title: z.string(),
  origin: z.string(),
  priority: z.int().min(1).max(10),
  document: z.string(),
});
export type TaskSource = z.infer<typeof taskSourceSchema>;

/** A stored source that is not yet in a task's source list. */
export const storedSourceSchema = taskSourceSchema.pick({ title: true, origin: true, document: true });
export type StoredSource = z.infer<typeof storedSourceSchema>;

/** Returns `sources` with the source appended, unless its `document` is already listed. */
export function appendTaskSource(sources: TaskSource[], { title, origin, document }: StoredSource): TaskSource[] {
  if (sources.some((existing) => existing.document === document)) return sources;
  return [
    ...sources,
    {
      id: `s${Number(sources.at(-1)?.id.slice(1) ?? 0) + 1}`,
      title,
      origin,
      priority: DEFAULT_SOURCE_PRIORITY,
      document,
    },
  ];
}
