// One memory: its text, the evidence for and against it, its links and its provenance.
import { h } from "../dom.js";
import { RELATIONS, command, count, isHistory, oneName, refLink, section, standing } from "../parts.js";
import { editorChoice, editorLink } from "../preferences.js";
import { href, memoryHref } from "../route.js";
import { changes } from "./changes.js";
import { evidence } from "./evidence.js";
import { history, validity } from "./history.js";
import { extentOfCheck } from "./statements.js";

const AUTHORS = { user: "A person", agent: "An agent", system: "mdmem" };

export function reading(answer) {
  const { memory, text, statements, versions, version_texts, commits_behind } = answer;
  return h(
    "article",
    h("p.ref", memory.ref),
    h("h1", memory.title),
    h(
      "p.chips",
      standing(memory, { withFresh: true }),
      h("span.badge", memory.type),
      memory.tags.map((tag) => h("a.tag", { href: href("memories", { tags: tag }) }, `#${tag}`)),
    ),
    notices(memory, versions).map((notice) => notice && h("p.notice.calm", notice)),
    h("div.prose", text.map(rendered)),
    !isHistory(memory) && extentOfCheck(memory, statements),
    h(
      "p.actions",
      h("span.joined", editorLink(memory.path, 1, "Open in editor"), editorChoice()),
      !memory.branch && h("a.button", { href: href("graph", { around: memory.ref }) }, "Show in graph"),
    ),
    isHistory(memory) ? differences(answer) : doubts(answer),
    links(memory),
    h("div.columns", provenance(memory, commits_behind), history(memory, versions, version_texts)),
  );
}

function notices(memory, versions) {
  const { state, scope, branch, superseded_by: successor } = memory;
  const held = validity(versions.find((each) => each.ref === memory.ref) ?? memory);
  return [
    state === "superseded" && [`This is history. ${held}, when it was superseded by `, refLink(successor), "."],
    state !== "superseded" &&
      successor && ["It will be superseded by ", refLink(successor), ` on ${memory.valid_until}.`],
    state === "archived" && "This is archived, so agents are not shown it.",
    state === "scheduled" && `This does not hold yet. ${held}.`,
    scope === "local" &&
      "This is a local memory: yours alone, shared by this repository's worktrees, and never committed.",
    branch &&
      `This is uncommitted in the worktree of branch ${branch}. It is read-only here, and judged against this one.`,
  ];
}

function doubts({ memory, excerpts, commands, root }) {
  const shown = evidence(memory, excerpts, { fixes: commands?.fixes, tone: memory.freshness });
  const hasDoubts = shown.length > 0 || memory.changes.length > 0;
  return [
    shown.length > 0 && section("Why it is in doubt", shown),
    changes(memory, root),
    hasDoubts && commands && remedies(memory, commands),
  ];
}

function remedies({ freshness }, { fixes, edit, confirm }) {
  const ifTrue = freshness === "broken" ? "Only if the finding is mistaken:" : "If it still holds:";
  return section(
    "What to do",
    h("p.quiet", fixes.some(Boolean) ? "Run the command above, or reword it yourself:" : "If it is wrong, reword it:"),
    command(edit),
    confirm && [h("p.quiet", ifTrue), command(confirm)],
  );
}

// A memory that is history needs no repair, but what has changed since may be of interest.
function differences({ memory, excerpts }) {
  const summary = h("summary", "How it differs from today");
  return (
    memory.findings.length > 0 &&
    h("details.extent", { "data-key": "differences" }, summary, evidence(memory, excerpts, {}))
  );
}

function rendered(node) {
  if (typeof node === "string") return node;
  const children = node.children.map(rendered);
  if (node.ref) return h("a", { href: memoryHref(node.ref) }, children);
  if (node.href) return h("a", { href: node.href, title: node.href, target: "_blank", rel: "noreferrer" }, children);
  return h(node.tag, { start: node.start }, children);
}

function links(memory) {
  const row = (end) => (link) => [
    h("dt", RELATIONS[link.kind][end]),
    h(
      "dd.chips",
      link.state === "missing" ? link.ref : refLink(link.ref, link.title),
      link.state !== "active" && h("span.badge", { "data-tone": link.state === "missing" && "broken" }, link.state),
      !link.effective && h("span.badge", { title: "It cannot weaken a local, global or locked memory" }, "no effect"),
    ),
  ];
  const about = (name) => h("a.tag", { href: href("memories", { entities: oneName(name) }) }, name);
  const rows = [...memory.links.map(row(0)), ...memory.backlinks.map(row(1))];
  if (memory.entities.length) rows.push([h("dt", "about"), h("dd.chips", memory.entities.map(about))]);
  return rows.length > 0 && section("Links", h("dl.facts", rows));
}

function provenance(memory, behind) {
  const since = behind === null ? "" : behind ? `, ${count(behind, "commit")} ago` : ", the latest";
  const facts = [
    ["written by", AUTHORS[memory.source] ?? memory.source],
    ["created", memory.created],
    ["updated", memory.updated],
    ["at commit", memory.git_hash && [h("code", memory.git_hash.slice(0, 8)), since]],
    ["session", memory.session],
    ["expires", memory.expires],
    ["importance", `${memory.importance} of 5`],
    ["locked", memory.locked && "yes"],
    ["files", memory.files.join(", ")],
    ...Object.entries(memory.fields).map(([name, value]) => [name, field(name, value)]),
  ];
  return section(
    "Provenance",
    h(
      "dl.facts",
      facts.map(([name, value]) => value && [h("dt", name), h("dd", value)]),
    ),
  );
}

function field(name, value) {
  if (Object.hasOwn(RELATIONS, name)) return null;
  if (name === "evidence" && /^journal\/[\w-]+$/.test(value)) {
    return h("a", { href: href("activity", { session: value }) }, value);
  }
  return [value]
    .flat()
    .map((each) => (typeof each === "string" ? each : JSON.stringify(each)))
    .join(", ");
}
