// The versions of a fact, what each said and when it held, and the commits of their files.
import { h } from "../dom.js";
import { listLink, refLink, section } from "../parts.js";

export function history(memory, versions, texts) {
  const commit = (each) =>
    h("li", each.subject, h("span.meta", `${each.date} · ${each.author} · ${each.hash.slice(0, 8)}`));
  const version = (each, at) => [
    versions.length > 1 &&
      h(
        "li.version",
        each.ref === memory.ref ? h("strong", each.title) : refLink(each.ref, each.title),
        h("span.clamped", texts[at]),
        h(
          "span.meta",
          validity(each),
          each.valid_from && [" · ", listLink({ as_of: each.valid_from }, "what held then")],
        ),
      ),
    each.commits.map(commit),
  ];
  const isEmpty = versions.length < 2 && !versions[0]?.commits.length;
  const reason = memory.scope === "project" ? "No commit has it." : `Git does not track this ${memory.scope} memory.`;
  return section("History", isEmpty ? h("p.quiet", reason) : h("ol.history", versions.map(version).toReversed()));
}

// When a version holds, as in "Held from 2026-01-05 until 2026-05-04".
export function validity({ state, valid_from, valid_until }) {
  const verb = { superseded: "Held", expired: "Expired, held", archived: "Archived, held", scheduled: "Will hold" }[
    state
  ];
  return [verb ?? "Holds", valid_from && `from ${valid_from}`, valid_until && `until ${valid_until}`]
    .filter(Boolean)
    .join(" ");
}
