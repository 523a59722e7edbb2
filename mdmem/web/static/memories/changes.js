// The edits to the code that bear on a memory, each as a diff.
import { h } from "../dom.js";
import { section, withCode } from "../parts.js";
import { editorLink } from "../preferences.js";

const MOST_COMMITS = 3;
const LINE_TAGS = { "-": "del", "+": "ins" };

export function changes({ changes, changes_unknown }, root) {
  const title = "Edits to its code since it was written or confirmed";
  if (changes_unknown) return section(title, h("p.quiet", withCode(`They cannot be found: ${changes_unknown}.`)));
  return (
    changes.length > 0 &&
    section(
      title,
      changes.map((change) => diff(change, root)),
    )
  );
}

function diff({ path, line, definition, diff, commits, uncommitted }, root) {
  const makers = commits
    .slice(0, MOST_COMMITS)
    .map(({ hash, subject }) => h("span", h("code", hash.slice(0, 8)), ` ${subject}`));
  return h(
    "div.change",
    h(
      "div.detail",
      h("p", editorLink(`${root}/${path}`, line, `${path}:${line}`), definition && [" in ", h("code", definition)]),
      h(
        "p.meta.chips",
        uncommitted && h("span", "Uncommitted"),
        makers,
        commits.length > MOST_COMMITS && `and ${commits.length - MOST_COMMITS} more`,
      ),
    ),
    h(
      "pre.diff",
      { tabindex: 0 },
      diff.split("\n").map((text) => h(LINE_TAGS[text[0]] ?? "span", `${text}\n`)),
    ),
  );
}
