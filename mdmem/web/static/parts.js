// Small pieces that several views share.
import { h } from "./dom.js";
import { href, memoryHref } from "./route.js";

export const LEVELS = {
  fresh: "Nothing speaks against it",
  broken: "Something that it states is no longer so",
  changed: "Worth a look: its code has changed",
  old: "Not updated or confirmed for a long time",
  expired: "Past its expiry date",
  unknown: "There is nothing to compare it with",
};
export const TYPES = ["context", "directive", "identity", "bookmark"];
// How each kind of edge reads from its source, and from its target.
export const RELATIONS = {
  related: ["related to", "linked from"],
  supersedes: ["supersedes", "superseded by"],
  reinforces: ["reinforces", "reinforced by"],
  contradicts: ["contradicts", "contradicted by"],
  extends: ["extends", "extended by"],
  "exception-to": ["exception to", "has the exception"],
  "derived-from": ["derived from", "source of"],
  entity: ["an entity that it lists"],
  file: ["a file that it is about"],
};

export const number = (value) => value.toLocaleString("en");
export const count = (value, one, many = `${one}s`) => `${number(value)} ${value === 1 ? one : many}`;
export const badge = (level) => h("span.badge", { "data-tone": level, title: LEVELS[level] }, level);
export const listLink = (search, ...label) => h("a", { href: href("memories", search) }, label);
export const refLink = (ref, label = ref) => h("a", { href: memoryHref(ref) }, label);
export const section = (title, ...children) => h("section", h("h2", title), children);

// A filter reads commas as parting several names, but not within JSON.
export const oneName = (name) => (/[,"']|^\[/.test(name) ? JSON.stringify([name]) : name);

// Today's code says nothing for or against a memory that is history, so its freshness is not shown as a warning.
export const isHistory = ({ state }) => ["superseded", "archived"].includes(state);
export const isCurrent = ({ state }) => ["active", "stale"].includes(state);

// The badges that say how far a memory can be relied on. A list leaves out the usual `fresh`.
export function standing(memory, { withFresh = false } = {}) {
  const { state, freshness } = memory;
  const hasLevel = !isHistory(memory) && (freshness !== "fresh" || (withFresh && isCurrent(memory)));
  return [
    hasLevel && badge(freshness),
    !isCurrent(memory) && !(hasLevel && state === freshness) && h("span.badge", state),
  ];
}

// Links such as "7 broken" and "1 changed", each to the memories that it counts.
export const doubtLinks = (levels, search = {}) =>
  Object.keys(LEVELS)
    .filter((level) => level !== "fresh" && levels[level] > 0)
    .map((level) => listLink({ ...search, freshness: level }, `${number(levels[level])} ${level}`));

// A line for a terminal, with a button that copies it.
export function command(line) {
  const code = h("code", line);
  async function onclick({ target: button }) {
    getSelection().selectAllChildren(code);
    try {
      await navigator.clipboard.writeText(line);
      button.textContent = "Copied";
    } catch {
      button.textContent = "Selected"; // Browsers give the clipboard only to pages of this machine.
    }
  }
  return h("div.command", code, h("button", { onclick, "data-key": line }, "Copy"));
}

// mdmem's messages put names in backticks.
export const withCode = (text) => text.split(/`([^`]+)`/).map((part, at) => (at % 2 ? h("code", part) : part));

export const empty = (title, advice, ...more) => h("div.empty", h("h2", title), h("p", withCode(advice)), more);
export const failure = (error) => h("div", { role: "alert" }, empty("That cannot be shown", error.message));

export const moreButton = (left, onclick, label = "Show more") =>
  left > 0 && h("button.more", { onclick, "data-key": "more" }, `${label} (${number(left)} left)`);

// Gives a function that makes the first rows of a named list, and a button that adds to them and calls `redraw`.
export function pager(size, redraw) {
  const limits = {};
  return (name, items, row) => {
    const limit = (limits[name] ??= size);
    const showMore = () => {
      limits[name] += Math.max(size, 50);
      redraw();
    };
    return [items.slice(0, limit).map(row), moreButton(items.length - limit, showMore)];
  };
}

// Each option is a value, or a value and its label.
export const options = (values) =>
  values.map((each) =>
    Array.isArray(each) ? h("option", { value: each[0] }, each[1]) : h("option", { value: each }, each),
  );

// Version 0.1.0 logged its offset without the colon that JavaScript requires.
const moment = (iso) => new Date(iso.replace(/([+-]\d\d)(\d\d)$/, "$1:$2"));

export function time(iso, parts = { month: "short", day: "numeric" }) {
  const text = moment(iso).toLocaleString("en", { ...parts, hour: "2-digit", minute: "2-digit", hourCycle: "h23" });
  return h("time", { datetime: iso, title: iso }, text);
}
