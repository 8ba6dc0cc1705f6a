import { signal } from "@preact/signals";
import { getPersistentSignal } from "./browser-state.ts";

/** The route in the URL's query. With no `thread`, the start page is shown. */
export interface PageRoute {
  thread?: string;
  task?: string;
}

export const token = getPersistentSignal("token", "");
export const currentRoute = signal<PageRoute>({});
const lastQuery = getPersistentSignal("place", "");

export function buildRouteUrl(route: PageRoute): string {
  const query = new URLSearchParams(Object.entries(route)).toString();
  return query ? `/?${query}` : "/";
}

export function navigateTo(route: PageRoute): void {
  history.pushState(null, "", buildRouteUrl(route));
  readLocation();
}

/** Removes the token from the address bar. A restarted server's new link restores the user's last route. */
function readLocation(): void {
  const urlToken = new URLSearchParams(location.hash.slice(1)).get("token");
  if (urlToken) {
    token.value = urlToken;
    history.replaceState(null, "", `/${location.search || lastQuery.value}`);
  }
  lastQuery.value = location.search;
  currentRoute.value = Object.fromEntries(new URLSearchParams(location.search));
}

readLocation();
addEventListener("popstate", readLocation);
