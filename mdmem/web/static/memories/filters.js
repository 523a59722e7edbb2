// The search box and the filters under it.
import { fill, h } from "../dom.js";
import { LEVELS, TYPES, options } from "../parts.js";

const SCOPES = ["project", "local", "session", "global"];
const STATUSES = [["in-use", "in use"], "active", "stale", "scheduled", "expired", "superseded", "archived", "all"];

// `onChange` is given the parameter that the user has changed.
export function searchControls(onChange) {
  const field = h("input", { type: "search", placeholder: "Search memories", "aria-label": "Search memories" });
  const filters = {
    scope: choice("Scope", SCOPES),
    type: choice("Type", TYPES),
    tags: choice("Tag", []),
    freshness: choice("Freshness", Object.keys(LEVELS)),
    status: choice("Status", STATUSES),
    branch: choice("Worktree", []),
    as_of: h("input", { type: "date", max: "9999-12-31" }),
  };
  const { as_of: day, ...choices } = filters;
  const element = h(
    "div.controls",
    { role: "search" },
    field,
    h("div.filters", Object.values(choices), h("label", "As of", day)),
  );
  let offered;

  field.addEventListener("input", () => onChange({ query: field.value }));
  for (const [name, filter] of Object.entries(filters)) {
    filter.addEventListener("change", () => onChange({ [name]: filter.value }));
  }

  // Makes the controls say what is being searched for.
  function show(search) {
    for (const [name, control] of Object.entries({ query: field, ...filters })) {
      if (control.value !== (search[name] ?? "")) control.value = search[name] ?? "";
      control.classList.toggle("set", Boolean(search[name]));
    }
  }

  // Fills in the choices that depend on the store. One that is in the search stays, even if the store lacks it.
  function offer({ tags, branches }, search) {
    const withChosen = (names, chosen) => [...new Set([...names, chosen ?? []].flat())];
    const choices = [withChosen(tags, search.tags), withChosen(branches, search.branch).filter((name) => name !== ".")];
    if (offered === JSON.stringify(choices)) return;
    offered = JSON.stringify(choices);
    fill(filters.tags, options([["", "Tag"], ...choices[0]]));
    fill(filters.branch, options([["", "Worktree"], [".", "this one"], ...choices[1]]));
    show(search);
  }

  return { element, field, show, offer };
}

const choice = (label, values) => h("select", { "aria-label": label }, options([["", label], ...values]));
