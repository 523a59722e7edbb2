// What needs attention: wrong memories, stale lines of instruction files, edited code, and what waits for a decision.
import { get, loader } from "../api.js";
import { fill, h } from "../dom.js";
import { badge, command, count, listLink, number, pager, refLink, section, standing, withCode } from "../parts.js";
import { editorLink } from "../preferences.js";
import { href } from "../route.js";

const FIRST_ROWS = 5;
const REST_FACTOR = 4;
const KEYS = { "/": "Search", "↑ ↓": "Move", Enter: "Open", Esc: "Back to the list", "1 – 4": "Change view" };

// Each part has its own request, since in a large project the later ones take seconds.
export function attentionPane() {
  const parts = [
    part("page/attention", "Checking the memories…", ofStore),
    part("page/attention/instructions", "Checking the instruction files…", ofInstructions),
    part("page/attention/edited", "Looking for edits to their code…", ofEdits),
  ];
  const keys = Object.entries(KEYS).map(([key, does]) => h("span", h("kbd", key), ` ${does}`));
  const element = h(
    "article.attention",
    h("h1", "What needs attention"),
    h(
      "p.totals",
      parts.map((each) => each.totals),
    ),
    parts.map((each) => each.details),
    h("p.keys", keys),
  );
  return { element, refresh: () => parts.forEach((each) => each.refresh()) };
}

// `render` gives a part's `totals`, for the top of the pane, and its `details`.
function part(route, meanwhile, render) {
  const totals = h("span", h("span.waiting", meanwhile));
  const details = h("div");
  const toDetails = (label) => h("button", { onclick: () => details.scrollIntoView() }, label);
  const show = (content) => {
    fill(totals, content.totals);
    fill(details, content.details);
  };
  const load = loader(
    (answer) => show(render(answer, { paged, toDetails })),
    (error) => show({ details: h("p.notice", withCode(error.message)) }),
    { restFactor: REST_FACTOR },
  );
  const paged = pager(FIRST_ROWS, load.redraw);
  return { totals, details, refresh: () => load(() => get(route)) };
}

function ofStore({ freshness, first, notes, unreadable, problems, duplicates, proposals }) {
  const memories = (level) => count(freshness[level], `${level} memory`, `${level} memories`);
  const toList = (level) =>
    freshness[level] > 0 &&
    h("a.button", { href: href("memories", { freshness: level }), "data-tone": level }, memories(level));
  const toHealth = (value, ...nouns) => value > 0 && h("a.button", { href: "#health" }, count(value, ...nouns));
  const wrong = (level, advice) =>
    freshness[level] > 0 &&
    section(
      memories(level),
      h("p.quiet", withCode(advice)),
      h("div.items", first[level].map(wrongMemory)),
      freshness[level] > first[level].length && listLink({ freshness: level }, `List all ${number(freshness[level])}`),
    );
  const isClear = freshness.fresh > 0 && !freshness.broken && !freshness.changed;
  const waiting = `${count(proposals, "proposed memory is", "proposed memories are")} waiting in \`mdmem review\`.`;
  return {
    totals: [
      isClear && allClear("No memory is known to be wrong"),
      ["broken", "changed", "expired", "old", "unknown"].map(toList),
      toHealth(unreadable, "unreadable file"),
      toHealth(problems, "other problem"),
      toHealth(duplicates, "group of duplicates", "groups of duplicates"),
    ],
    details: [
      [...notes, proposals > 0 && waiting].map((note) => note && h("p.notice", withCode(note))),
      wrong("broken", "The code contradicts these, so hooks withhold their text. `mdmem review` goes through them."),
      wrong("changed", "The code that bore these out is different now. Correct each, or confirm that it still holds."),
    ],
  };
}

function wrongMemory({ memory, commands }) {
  const [finding, ...rest] = memory.findings;
  const scope = memory.scope !== "project" && h("span.badge", memory.scope);
  return h(
    "div",
    h("p.chips", refLink(memory.ref, memory.title), standing(memory), scope),
    h("p", withCode(finding.detail), rest.length > 0 && h("span.quiet", ` And ${number(rest.length)} more.`)),
    commands.fixes[0] && command(commands.fixes[0]),
  );
}

function ofInstructions({ files, lines, notes }, { paged, toDetails }) {
  const title = `${count(lines.length, "stale reference")} in instruction files`;
  const row = ({ path, place, level, finding }) =>
    h(
      "div",
      h("p.chips", editorLink(path, finding.line, `${place}:${finding.line}`), badge(level)),
      h("p", withCode(finding.detail)),
      finding.said && h("blockquote", withCode(finding.said)),
    );
  const advice = h("p.quiet", "Agents are given these files as they are, with no warning.");
  return {
    totals: lines.length
      ? toDetails(title)
      : files > 0 && allClear(`Nothing stale found in ${count(files, "instruction file")}`),
    details: [
      lines.length > 0 && section(title, advice, h("div.items.stale-lines", paged("lines", lines, row))),
      notes.map((note) => h("p.quiet.aside", withCode(note))),
    ],
  };
}

function ofEdits(memories, { paged, toDetails }) {
  if (!memories.length) return {};
  const title = `${count(memories.length, "memory", "memories")} whose code was edited`;
  const row = ({ ref, title, edited }) => h("div", h("p", refLink(ref, title)), h("p", withCode(edited)));
  const advice = h("p.quiet", "Nothing proves these wrong. Open one to read the edits.");
  return {
    totals: toDetails(title),
    details: section(title, advice, h("div.items.edits", paged("edits", memories, row))),
  };
}

const allClear = (text) => h("span.clear", text);
