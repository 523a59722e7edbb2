// The rows of a feed: an entry of a journal, or something that a hook did.
import { h } from "../dom.js";
import { count, refLink, time, withCode } from "../parts.js";

export const ACTIONS = {
  briefed: { label: "briefed" },
  recalled: { label: "recalled", tone: "accent" },
  named: { label: "named by title" },
  asked: { label: "asked if it holds", tone: "accent" },
  broken: { label: "told it broke", tone: "changed" },
  reminded: { label: "reminded", tone: "changed" },
  warned: { label: "warned", tone: "changed" },
  denied: { label: "denied", tone: "broken" },
  nothing: { label: "recalled nothing" },
};

export function entryRow({ role, text, failure, time: when }, isWanted) {
  const isAction = role === "command" || role === "edit";
  return h(
    isWanted ? "li.wanted" : "li",
    h("span.meta", time(when, {})),
    h("span.role", role),
    h("div", h(isAction ? "pre" : "p.message", text), failure && h("span.badge", { "data-tone": "broken" }, failure)),
  );
}

// `session` is a link to the row's session, in a feed of several. Within one, the prompt has a row of its own.
export function hookRow(entry, session) {
  const { label, tone } = ACTIONS[entry.action] ?? { label: entry.action };
  const line = (memory, lead) => h("p", lead, memoryName(memory), h("span.matched", withCode(memory.matched)));
  const [nearest] = entry.misses;
  // Misses are logged only with their prompt.
  const miss = nearest
    ? line(nearest, h("span.matched", "Nearest:"))
    : entry.prompt && h("p.matched", "No memory came near.");
  return h(
    "li.hook",
    h("span.meta", time(entry.time, session ? undefined : {})),
    h("span", h("span.badge", { "data-tone": tone }, label)),
    h(
      "div",
      session && entry.prompt && h("blockquote.clamped", entry.prompt),
      entry.action === "briefed" ? briefing(entry) : entry.memories.map((memory) => line(memory)),
      entry.action === "nothing" && miss,
      session && h("p.meta.session", `${entry.host}, in the session`, session),
    ),
  );
}

// The ref of an instruction file is its path, and a memory may have gone since. Neither can be opened.
const memoryName = ({ ref, opens }) => (opens ? refLink(opens, ref) : h("span", ref));

function briefing({ time, session, ms, memories, occasion, told }) {
  const named = memories.length ? `naming ${count(memories.length, "memory", "memories")}` : "naming no memory";
  return h(
    "details",
    { "data-key": `${time} ${ms} ${session}` },
    h("summary", `What the agent was told ${occasion}, ${named}`),
    told ? h("pre.told", told) : h("p.quiet", "Its text was not recorded, or is no longer kept."),
    h("p", memories.map(memoryName)),
  );
}
