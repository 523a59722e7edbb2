// The graph as lists, for reading and for the keyboard: nodes to choose from, or the chosen one and its edges.
import { h } from "../dom.js";
import { RELATIONS, badge, count, number } from "../parts.js";
import { href } from "../route.js";
import { otherEnd } from "./layout.js";

const MOST_ROWS = 60;

export function nodeHref({ id, kind, title }) {
  return href("memories", kind === "memory" ? { memory: id } : { [kind === "file" ? "files" : "entities"]: title });
}

// `elsewhere` are matching memories outside a neighbourhood, each of which leads to its own.
export function nodeList(nodes, words, elsewhere, choose) {
  const matches = nodes.filter((node) => `${node.title} ${node.id}`.toLowerCase().includes(words.trim().toLowerCase()));
  const far = ({ id, title }) => h("a.row", { href: href("graph", { around: id }) }, h("strong", title));
  return [
    nodes.length > 0 && h("h2.label", words ? `${number(matches.length)} in view` : "Most linked"),
    matches.slice(0, MOST_ROWS).map((node) => row(node, `${node.kind} · ${count(node.links.length, "link")}`, choose)),
    elsewhere.length > 0 && [h("h2.label", "Elsewhere"), elsewhere.map(far)],
  ];
}

export function nodeDetails(node, choose) {
  const edgeRow = (edge) => row(otherEnd(edge, node), RELATIONS[edge.kind][edge.from === node ? 0 : 1], choose);
  return [
    h(
      "div.chosen",
      h(
        "p.line",
        h("span.ref", node.kind === "memory" ? node.id : node.kind),
        h("button.plain", { onclick: () => choose(null) }, "Close"),
      ),
      h("h2", node.title),
      node.freshness &&
        h(
          "p.chips",
          badge(node.freshness),
          h("span.badge", node.type),
          node.state === "superseded" && h("span.badge", node.state),
        ),
      h(
        "p.actions",
        h("a.button", { href: nodeHref(node) }, node.kind === "memory" ? "Open memory" : "List memories"),
        h("a.button", { href: href("graph", { around: node.id }) }, "Neighbourhood"),
      ),
    ),
    h("h2.label", count(node.links.length, "link")),
    node.links.slice(0, 5 * MOST_ROWS).map(edgeRow),
  ];
}

function row(node, note, choose) {
  const doubt = node.freshness && node.freshness !== "fresh" && badge(node.freshness);
  return h(
    "button.row",
    { onclick: () => choose(node), "data-key": node.id },
    h("span.line", h("strong", node.title), doubt),
    h("span.meta", note),
  );
}
