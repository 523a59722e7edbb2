// What is on show is in the address, as #view?name=value, so that Back and reloading work.
let notify;

export const query = (params) => new URLSearchParams(Object.entries(params).filter(([, value]) => value)).toString();
export const href = (view, params = {}) => `#${view}?${query(params)}`.replace(/\?$/, "");

export function current() {
  const [view, ...rest] = location.hash.slice(1).split("?");
  return { view, params: Object.fromEntries(new URLSearchParams(rest.join("?"))) };
}

// Within the list of memories, opening another keeps the search.
export function memoryHref(ref) {
  const { view, params } = current();
  return href("memories", { ...(view === "memories" ? params : {}), memory: ref, attention: null });
}

// Changes some parameters. Typing and filters are not worth an entry in the history each, so that is the exception.
export function amend(view, changes, { isNewEntry = false } = {}) {
  history[isNewEntry ? "pushState" : "replaceState"](null, "", href(view, { ...current().params, ...changes }));
  notify();
}

export function onNavigation(listener) {
  notify = listener;
  window.addEventListener("hashchange", () => listener());
}
