import type { Query } from "./database.ts";
import { hasRows, upsertRow } from "./rows.ts";

type PreferenceValues = Record<string, unknown>;

/** The user's default choices, shared by all threads. */
export interface PreferenceRepository {
  /** The current defaults. */
  getDefaults(): Promise<PreferenceValues>;
  /** Stores `choices` that the user explicitly made defaults. */
  setDefaults(choices: PreferenceValues): Promise<void>;
  /** Records the `choices` of `task`. One that repeats the previous task's becomes a default; those are returned. */
  recordChoices(task: string, choices: PreferenceValues): Promise<PreferenceValues>;
  /** Deletes the preferences in `names`, or all if it is omitted. */
  delete(names?: string[]): Promise<void>;
}

export function createPreferenceRepository(query: Query): PreferenceRepository {
  async function setDefaults(choices: PreferenceValues): Promise<void> {
    for (const [name, value] of Object.entries(choices))
      await upsertRow(query, "preferences", { name }, { standing: JSON.stringify(value) });
  }
  return {
    setDefaults,
    async getDefaults() {
      const sql = "SELECT name, standing AS json FROM preferences WHERE standing IS NOT NULL ORDER BY name";
      const rows = await query<{ name: string; json: string }>(sql);
      return Object.fromEntries(rows.map(({ name, json }) => [name, JSON.parse(json)]));
    },
    async recordChoices(task, choices) {
      const repeatedSql = `SELECT name FROM preferences
        WHERE name = ? AND latest = ? AND task <> ? AND COALESCE(standing, '') <> latest`;
      const promoted: PreferenceValues = {};
      for (const [name, value] of Object.entries(choices)) {
        const latest = JSON.stringify(value);
        if (await hasRows(query, repeatedSql, name, latest, task)) promoted[name] = value;
        await upsertRow(query, "preferences", { name }, { latest, task });
      }
      await setDefaults(promoted);
      return promoted;
    },
    async delete(names) {
      if (!names) await query("DELETE FROM preferences");
      for (const name of names ?? []) await query("DELETE FROM preferences WHERE name = ?", name);
    },
  };
}
