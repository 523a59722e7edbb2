// The store's figures and problems. Each count of memories is a link to them.
import { get, loader } from "./api.js";
import { fill, h, scrollKeeper } from "./dom.js";
import {
  LEVELS,
  count,
  empty,
  failure,
  listLink,
  number,
  oneName,
  pager,
  refLink,
  section,
  withCode,
} from "./parts.js";
import { editorLink } from "./preferences.js";
import { href } from "./route.js";

const MOST_TAGS = 10;
const PAGE = 10;
const THIS_WORKTREE = ".";

export function healthView() {
  const element = h("div.scroll", { tabindex: -1 });
  const scrollBack = scrollKeeper(element);
  const nothing = empty(
    "Nothing to measure yet",
    "Figures appear with the first memory. `mdmem import` brings in the notes that you have.",
  );
  const load = loader(
    (stats) => {
      const hasAny = stats.total || stats.problems.length || Object.keys(stats.branches).length;
      fill(element, hasAny ? report(stats, paged) : nothing);
    },
    (error) => fill(element, failure(error)),
  );
  const paged = pager(PAGE, load.redraw);

  function show() {
    scrollBack();
    if (document.activeElement === document.body) element.focus(); // So that keys scroll it.
    load(() => get("page/health"));
  }

  return { element, show, follows: ["memories", "freshness", "activity"] };
}

function report(stats, paged) {
  const problems = (isUnreadable) => stats.problems.filter((each) => each.unreadable === isUnreadable);
  const group = (refs) =>
    h(
      "div",
      refs.map((ref) => refLink(ref)),
    );
  const card = (title, items, row, none) =>
    section(
      [title, items.length > 0 && h("span.badge", number(items.length))],
      items.length ? h("div.items", paged(title, items, row)) : h("p.quiet", none),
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
      section("Scopes", scopes(stats.scopes), worktrees(stats.branches)),
      card("Groups of duplicates", stats.duplicates, group, "No two memories share most of their words."),
      card("Unreadable files", problems(true), problem, "Every file can be read."),
      card("Other problems", problems(false), problem, "No dangling links, ties, contradictions or faulty rules."),
    ),
  );
}

function figures({ total, health, freshness, duplicates, uncommitted }) {
  const percent = (share) => (share === null ? "–" : `${Math.round(share * 1000) / 10}%`);
  const figure = (name, value, note) =>
    h("div.figure", h("dt", name), h("dd", h("strong", value), h("span.meta", note)));
  const size = health.bytes < 1e6 ? `${Math.ceil(health.bytes / 1e3)} kB` : `${(health.bytes / 1e6).toFixed(1)} MB`;
  const inUse = Object.values(freshness).reduce((sum, each) => sum + each);
  const prompts = h("a", { href: href("activity", { action: "prompts" }) }, count(health.prompts, "prompt"));
  return h(
    "dl.figures",
    figure(
      "Memories",
      listLink({ status: "all", branch: THIS_WORKTREE }, number(total)),
      uncommitted ? `${size}, ${number(uncommitted)} uncommitted` : size,
    ),
    figure("Fresh", percent(health.share_fresh), ["of ", listLink({ status: "in-use" }, `${number(inUse)} in use`)]),
    figure(
      "Recall hit rate",
      percent(health.recall_hit_rate),
      health.prompts ? ["of ", prompts, " brought a text"] : "No prompts logged yet",
    ),
    figure("Duplicates", number(health.duplicates), `in ${count(duplicates.length, "group")}`),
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
        "Fresh means that nothing speaks against a memory, not that it was verified. Archived and superseded ones are not counted.",
      ),
    ),
  ];
}

function tags(counts) {
  const rows = Object.entries(counts).map(([name, value]) => ({
    name,
    value,
    search: { tags: oneName(name), status: "in-use" },
  }));
  if (!rows.length) return h("p.quiet", "No memory has a tag.");
  rows.sort((a, b) => b.value - a.value);
  return [
    bars(rows.slice(0, MOST_TAGS)),
    rows.length > MOST_TAGS && h("p.quiet", `The ${MOST_TAGS} most used of ${number(rows.length)}.`),
  ];
}

function problem({ path, place, ref, line, detail }) {
  const inEditor = editorLink(path, line, line ? `edit line ${line}` : "edit");
  return h("div", h("p.chips", ref ? refLink(ref, place) : place, h("span.meta", inEditor)), h("p", withCode(detail)));
}

function worktrees(branches) {
  const line = ([branch, value]) =>
    h(
      "p.quiet",
      listLink({ branch, status: "all" }, count(value, "memory", "memories")),
      ` uncommitted on branch ${branch}`,
    );
  return Object.entries(branches).map(line);
}

function scopes(counts) {
  const states = ["active", "stale", "scheduled", "expired", "superseded", "archived"];
  const used = states.filter((state) => state === "active" || Object.values(counts).some((each) => each[state]));
  const row = ([scope, each]) =>
    h(
      "tr",
      h("th", { scope: "row" }, scope),
      used.map((status) =>
        h("td", each[status] ? listLink({ scope, status, branch: THIS_WORKTREE }, number(each[status])) : "0"),
      ),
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
