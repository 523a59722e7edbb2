// How much of a memory is checked against the code, statement by statement.
import { h } from "../dom.js";
import { count, number, withCode } from "../parts.js";

const LABELS = { passes: "checked", fails: "in doubt", unchecked: "not checked" };

export function extentOfCheck(memory, statements) {
  const checked = statements.filter((each) => each.standing !== "unchecked").length;
  if (memory.scope === "global") return h("p.quiet.extent", "Global memories are not checked against code.");
  if (!checked) return h("p.quiet.extent", "Nothing in it could be checked against the code.");
  const tones = { passes: "fresh", fails: memory.freshness };
  const row = ({ text, standing }) =>
    h("li", h("span", h("span.badge", { "data-tone": tones[standing] }, LABELS[standing])), h("p", withCode(text)));
  return h(
    "details.extent",
    { "data-key": "statements" },
    h("summary", `${number(checked)} of ${count(statements.length, "statement")} checked against the code`),
    h("ul.statements", statements.map(row)),
    h("p.quiet", "Only the paths, names, commands and values in a statement are checked, not its meaning."),
  );
}
