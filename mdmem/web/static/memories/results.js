// The list of memories that a search gives.
import { h } from "../dom.js";
import { count, doubtLinks, empty, listLink, moreButton, standing, time, withCode } from "../parts.js";
import { href } from "../route.js";

export function results({ found, project, search, levels }, showMore) {
  const row = (memory, note) => memoryRow(memory, href("memories", { ...search, memory: memory.ref }), note);
  const isNarrowed = Object.keys(search).length > 0;
  const hidesSome = found.notes.some((note) => note.includes("(see status)"));
  const notes = [
    found.query !== (search.query ?? "") && `Showing “${found.query}”.`,
    search.entities && `About ${search.entities}.`,
    search.files && `About ${search.files}.`,
    search.as_of && `What held on ${search.as_of}.`,
    ...found.notes.filter((note) => !note.startsWith("Hidden by filters")),
  ].filter(Boolean);
  return [
    !isNarrowed && h("a.button.on-phone", { href: href("memories", { attention: "open" }) }, "What needs attention →"),
    project.total > 0 &&
      h(
        "p.tally",
        h("span", { role: "status" }, count(found.total, "memory", "memories")),
        doubtLinks(levels),
        hidesSome && listLink({ ...search, status: "all" }, "Any status"),
        isNarrowed && listLink({}, "Clear"),
      ),
    project.total > 0 && notes.length > 0 && h("p.note", withCode(notes.join(" "))),
    found.results.map((memory) => row(memory)),
    !found.total && nothing(project, isNarrowed, hidesSome),
    moreButton(found.total - found.results.length, showMore),
    found.query && found.neighbours.length > 0 && h("h2.label", "Linked to these"),
    found.query && found.neighbours.map((memory) => row(memory, `This ${memory.relation} ${memory.linked_to}.`)),
    found.episodes.length > 0 && h("h2.label", "From the journal"),
    found.episodes.map(episodeRow),
  ];
}

function memoryRow(memory, address, note) {
  const place = memory.branch ? `uncommitted on branch ${memory.branch}` : memory.scope;
  const facts = [place, memory.type !== "context" && memory.type, memory.tags.join(", ")];
  return h(
    "a.row",
    { href: address, "data-key": memory.ref },
    h("span.line", h("strong", memory.title), standing(memory)),
    h("span.snippet", note ?? memory.snippet),
    memory.edited && memory.freshness !== "broken" && h("span.meta.edited", withCode(memory.edited)),
    h("span.meta", facts.filter(Boolean).join(" · ")),
  );
}

function episodeRow(entry) {
  return h(
    "a.row",
    { href: href("activity", { session: entry.path.split(/[\\/]/).pop().replace(/\.md$/, ""), entry: entry.slug }) },
    h("span.snippet", entry.snippet),
    h("span.meta", `${entry.role} · `, time(entry.time)),
  );
}

function nothing(project, isNarrowed, hidesSome) {
  const hidden = "archived, superseded, expired or not valid yet. “Any status” shows them.";
  if (project.total && !isNarrowed) return empty("No memory is current", `They are all ${hidden}`);
  if (hidesSome) return empty("No memory of this status matches", "Others do. “Any status” shows them.");
  if (project.total) return empty("No memory matches", "Try fewer or other words, or clear the filters.");
  return empty(
    "No memories yet",
    "Ask your agent to remember something, bring in your notes with `mdmem import`, or store one. It will show here at once.",
    h("pre", 'mdmem store --title "Run tests with make" \\\n  --content "make test starts the database."'),
  );
}
