// Each finding: what the memory said, beside what the code says now, and the command that mends it.
import { h } from "../dom.js";
import { command, withCode } from "../parts.js";
import { editorLink } from "../preferences.js";

// `fixes` has a command for each finding that has a certain repair.
export function evidence(memory, excerpts, { fixes = [], tone }) {
  return memory.findings.map((finding, at) =>
    h(
      "div.finding",
      { "data-tone": tone },
      h("p.detail", withCode(finding.detail)),
      finding.said && h("div.sides", said(memory, finding), now(finding, excerpts[at])),
      fixes[at] && h("div.fix", h("h3", "To correct it"), command(fixes[at])),
    ),
  );
}

function said(memory, finding) {
  const place = finding.line && editorLink(memory.path, finding.line, `line ${finding.line}`);
  return h("div.said", h("h3", "The memory says", place), h("blockquote", withCode(finding.said)));
}

function now(finding, excerpt) {
  const name = excerpt?.file.split("/").pop();
  const place = excerpt && editorLink(excerpt.path, excerpt.line, excerpt.line ? `${name}:${excerpt.line}` : name);
  return h("div.now", h("h3", "The code now", place), excerpt?.lines.length ? code(excerpt) : h("p", inWords(finding)));
}

function inWords({ kind, reference, now }) {
  if (kind === "code-unreadable") return "It cannot be read.";
  if (now) return h("code", now);
  return [h("code", reference), kind.endsWith("-gone") && kind !== "words-gone" ? " is not there." : " has changed."];
}

function code({ lines, line, first_line }) {
  const row = (text, at) =>
    h(first_line + at === line ? "mark" : "span", { "data-line": first_line + at }, `${text}\n`);
  return h("pre.code", { tabindex: 0 }, lines.map(row));
}
