// What the graph's colours and lines stand for. The colours themselves are the style sheet's.
import { h } from "../dom.js";
import { LEVELS, TYPES, isCurrent, isHistory } from "../parts.js";

const SERIES = 8;
export const LINES = {
  related: { colour: "series-0" },
  extends: { colour: "series-4" },
  reinforces: { colour: "fresh" },
  contradicts: { colour: "broken" },
  supersedes: { colour: "expired" },
  "exception-to": { colour: "changed" },
  "derived-from": { colour: "series-5" },
  entity: { colour: "thread", isPlain: true },
  file: { colour: "thread", isPlain: true },
};

// Each gives a memory's entry in the legend, and the name of its colour.
export const COLOURINGS = {
  freshness: (node) => (isHistory(node) ? [node.state, "thread"] : [node.freshness, node.freshness]),
  tag: ({ group }) => (group.rank < SERIES ? [group.name, `series-${group.rank}`] : ["other", "unknown"]),
  type: (node) => [node.type, `series-${TYPES.indexOf(node.type)}`],
};

// A canvas knows nothing of custom properties or light-dark(), so an element resolves them.
export function resolvedColours() {
  const series = Array.from({ length: SERIES }, (_, at) => `series-${at}`);
  const probe = document.body.appendChild(h("span"));
  const resolve = (name) => {
    probe.style.color = `var(--${name})`;
    return [name, getComputedStyle(probe).color];
  };
  const names = ["text", "quiet", "surface", "page", "line", "thread", "accent", ...Object.keys(LEVELS), ...series];
  const colours = Object.fromEntries(names.map(resolve));
  probe.remove();
  return colours;
}

export function legend({ nodes, edges }, colouring) {
  const key = (shape, name, colour) => {
    const swatch = h(`i.${shape}`);
    swatch.style.color = `var(--${colour})`;
    return h("li", swatch, name);
  };
  const order = [...Object.keys(LEVELS), "superseded", "archived", ...TYPES];
  const memories = nodes.filter((node) => node.kind === "memory");
  const colours = [...new Map(memories.map(COLOURINGS[colouring]))];
  colours.sort((a, b) => order.indexOf(a[0]) - order.indexOf(b[0]) || a[1].localeCompare(b[1]));
  const kinds = new Set(edges.map((edge) => edge.kind));
  return [
    h(
      "ul",
      colours.map(([name, colour]) => key("memory", name, colour)),
      !memories.every(isCurrent) && key("ring", "not current", "quiet"),
      ["entity", "file"].map((kind) => kinds.has(kind) && key(kind, kind, "quiet")),
    ),
    h(
      "ul",
      Object.entries(LINES).map(([kind, line]) => kinds.has(kind) && !line.isPlain && key("edge", kind, line.colour)),
    ),
  ];
}
