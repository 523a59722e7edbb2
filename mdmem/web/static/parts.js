// Small pieces that several views share.
import { h } from "./dom.js";
import { memoryHref } from "./route.js";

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
  entity: ["about", "listed by"],
  file: ["anchored to", "described by"],
};

export const refOf = (memory) => `${memory.scope}/${memory.slug}`;
export const number = (value) => value.toLocaleString("en");
export const count = (value, one, many = `${one}s`) => `${number(value)} ${value === 1 ? one : many}`;
export const badge = (level) => h("span.badge", { "data-tone": level, title: LEVELS[level] }, level);
export const refLink = (ref, label = ref) => h("a", { href: memoryHref(ref) }, label);
export const section = (title, ...children) => h("section", h("h2", title), children);

// mdmem's messages put names in backticks.
export const withCode = (text) => text.split(/`([^`]+)`/).map((part, at) => (at % 2 ? h("code", part) : part));

export const empty = (title, advice, ...more) => h("div.empty", h("h2", title), h("p", withCode(advice)), more);
export const failure = (error) => h("div", { role: "alert" }, empty("That cannot be shown", error.message));

export const moreButton = (left, onclick) =>
  left > 0 && h("button.more", { onclick, "data-key": "more" }, `Show more (${number(left)} left)`);

// Each option is a value, or a value and its label.
export const options = (values) =>
  values.map((each) =>
    Array.isArray(each) ? h("option", { value: each[0] }, each[1]) : h("option", { value: each }, each),
  );

// The activity log writes its offset without the colon that JavaScript requires.
export const moment = (iso) => new Date(iso.replace(/([+-]\d\d)(\d\d)$/, "$1:$2"));

export function time(iso, parts = { month: "short", day: "numeric" }) {
  const text = moment(iso).toLocaleString("en", { ...parts, hour: "2-digit", minute: "2-digit", hourCycle: "h23" });
  return h("time", { datetime: iso, title: iso }, text);
}
