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
  return href("memories", { ...(view === "memories" ? params : {}), memory: ref });
}

// For typing and filters, which are not worth an entry in the history each.
export function amend(view, changes) {
  history.replaceState(null, "", href(view, { ...current().params, ...changes }));
  notify();
}

export function onNavigation(listener) {
  notify = listener;
  window.addEventListener("hashchange", listener);
}
