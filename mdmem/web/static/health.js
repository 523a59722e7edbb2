// The store's figures, and what needs attention.
import { get, loader } from "./api.js";
import { fill, h } from "./dom.js";
import { LEVELS, count, empty, failure, moreButton, number, refLink, section, withCode } from "./parts.js";
import { editorLink } from "./preferences.js";
import { href } from "./route.js";

const MOST_TAGS = 10;
const PAGE = 20;

export function healthView() {
  const element = h("div.scroll", { tabindex: -1 });
  let limit = PAGE;
  const render = (stats) => {
    const more = () => {
      limit += PAGE;
      render(stats);
    };
    const listed = (rows, row, none) =>
      rows.length
        ? [h("ul.items", rows.slice(0, limit).map(row)), moreButton(rows.length - limit, more)]
        : h("p.quiet", none);
    const nothing = empty(
      "Nothing to measure yet",
      "Figures appear with the first memory. `mdmem import` brings in the notes that you have.",
    );
    fill(element, stats.total || stats.problems.length ? report(stats, listed) : nothing);
  };
  const load = loader(render, (error) => fill(element, failure(error)));
  return { element, show: () => load(() => get("api/stats")), follows: ["memories", "freshness", "activity"] };
}

function report(stats, listed) {
  const problems = (isUnreadable) => stats.problems.filter((each) => each.unreadable === isUnreadable);
  const cluster = (refs) =>
    h(
      "li",
      refs.map((ref) => refLink(ref)),
    );
  return h(
    "div.report",
    h("h1", "Health"),
    stats.notes.map((note) => h("p.notice", withCode(note))),
    figures(stats),
    h(
      "div.cards",
      section("Freshness", freshness(stats.freshness)),
      section("Tags", tags(stats.tags)),
      section("Unreadable files", listed(problems(true), problem, "Every file can be read.")),
      section("Duplicates", listed(stats.duplicates, cluster, "No two memories share most of their words.")),
      section(
        "Other problems",
        listed(problems(false), problem, "No dangling links, ties, contradictions or faulty rules."),
      ),
      section("Scopes", scopes(stats.scopes)),
    ),
  );
}

function figures({ total, health, freshness, duplicates, uncommitted }) {
  const percent = (share) => (share === null ? "–" : `${Math.round(share * 1000) / 10}%`);
  const figure = (name, value, note) =>
    h("div.figure", h("dt", name), h("dd", h("strong", value), h("span.meta", note)));
  const size = health.bytes < 1e6 ? `${Math.ceil(health.bytes / 1e3)} kB` : `${(health.bytes / 1e6).toFixed(1)} MB`;
  const judged = Object.values(freshness).reduce((sum, each) => sum + each);
  const prompts = health.prompts ? `of ${count(health.prompts, "prompt")} recalled a memory` : "No prompts logged yet";
  return h(
    "dl.figures",
    figure("Memories", number(total), uncommitted ? `${size}, ${number(uncommitted)} uncommitted` : size),
    figure("Fresh", percent(health.share_fresh), `${number(freshness.fresh)} of ${number(judged)} in use`),
    figure("Recall hit rate", percent(health.recall_hit_rate), prompts),
    figure("Duplicates", number(health.duplicates), `in ${count(duplicates.length, "cluster")}`),
  );
}

function bars(rows) {
  const most = Math.max(1, ...rows.map((row) => row.value));
  const bar = ({ name, value, search, tone }) => {
    const length = h("span");
    length.style.width = `${(100 * value) / most}%`;
    const attributes = { href: href("memories", search), "data-tone": tone, title: LEVELS[tone] };
    return h("a.measure", attributes, h("span", name), h("span.track", value > 0 && length), h("span", number(value)));
  };
  return h("div.bars", rows.map(bar));
}

function freshness(levels) {
  return [
    bars(Object.keys(LEVELS).map((name) => ({ name, value: levels[name], tone: name, search: { freshness: name } }))),
    h(
      "p.quiet",
      withCode(
        "Fresh means that nothing speaks against a memory, not that it was verified. `mdmem review` goes through the others.",
      ),
    ),
  ];
}

function tags(counts) {
  const rows = Object.entries(counts).map(([name, value]) => ({ name, value, search: { tags: name } }));
  if (!rows.length) return h("p.quiet", "No memory has a tag.");
  rows.sort((a, b) => b.value - a.value);
  return [
    bars(rows.slice(0, MOST_TAGS)),
    rows.length > MOST_TAGS && h("p.quiet", `The ${MOST_TAGS} most used of ${number(rows.length)}.`),
  ];
}

function problem({ path, line, detail }) {
  return h(
    "li",
    editorLink(path, line, path.split(/[\\/]/).pop() + (line ? `:${line}` : "")),
    h("span", withCode(detail)),
  );
}

function scopes(counts) {
  const states = ["active", "stale", "scheduled", "expired", "superseded", "archived"];
  const used = states.filter((state) => state === "active" || Object.values(counts).some((each) => each[state]));
  const row = ([scope, each]) =>
    h(
      "tr",
      h("th", { scope: "row" }, scope),
      used.map((state) => h("td", number(each[state]))),
    );
  return h(
    "table.counts",
    h(
      "tr",
      h("td"),
      used.map((state) => h("th", state)),
    ),
    Object.entries(counts).map(row),
  );
}
