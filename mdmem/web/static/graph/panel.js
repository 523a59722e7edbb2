// The graph as lists, for reading and for the keyboard: nodes to choose from, or the chosen one and its neighbours.
//
// Each takes `tools`: the `graph`, a function to `choose` a node of it, and a pager. What the graph lacks, the functions
// `matchesElsewhere` and `memoriesAbout` ask mdmem for.
import { get } from "../api.js";
import { h } from "../dom.js";
import { LEVELS, RELATIONS, count, doubtLinks, isHistory, listLink, number, oneName, standing } from "../parts.js";
import { current, href } from "../route.js";
import { otherEnd } from "./layout.js";

const filterOf = ({ kind, title }) => ({ [kind === "file" ? "files" : "entities"]: oneName(title) });
const asNode = (memory) => ({ ...memory, id: memory.ref, kind: "memory" });

export const nodeHref = (node) =>
  href("memories", node.kind === "memory" ? { memory: node.id } : { ...filterOf(node), status: "in-use" });

// The address of a node's neighbourhood, or without one that of the whole graph. It keeps the colours and the depth.
export const graphHref = (around) => href("graph", { ...current().params, around, node: null });

// The nodes of the whole store that have some words in their name, and the memories that a search finds for them.
export async function matchesElsewhere(words) {
  const [named, found] = await Promise.all([
    get("page/nodes", { words }),
    get("api/search", { query: words, complete: true }),
  ]);
  return [...new Map([...named, ...found.results.map(asNode)].map((node) => [node.id, node])).values()];
}

// What a search for a file or an entity gives: the memories in use, and the others.
export async function memoriesAbout(node) {
  const listed = async (status) => (await get("api/memories", { ...filterOf(node), status })).memories.map(asNode);
  const [inUse, all] = await Promise.all([listed("in-use"), listed("all")]);
  const counted = new Set(inUse.map((memory) => memory.id));
  return { inUse, others: all.filter((memory) => !counted.has(memory.id)) };
}

export function nodeList(words, elsewhere = [], tools) {
  const { graph, paged } = tools;
  const wanted = words.trim().toLowerCase();
  const matches = graph.nodes.filter((node) => `${node.title} ${node.id}`.toLowerCase().includes(wanted));
  const shown = new Set(matches.map((node) => node.id));
  const others = elsewhere.filter((node) => !shown.has(node.id));
  const nodeRow = (node) => row(node, [node.kind, node.degree > 0 && ` · ${count(node.degree, "link")}`], tools);
  return [
    graph.nodes.length > 0 && h("h2.label", words ? `${number(matches.length)} in view` : "Most linked"),
    paged(`matches of ${words}`, matches, nodeRow),
    others.length > 0 && [h("h2.label", "Other matches"), paged(`others of ${words}`, others, nodeRow)],
  ];
}

export function nodeDetails(node, about, tools) {
  const isMemory = node.kind === "memory";
  return [
    h(
      "div.chosen",
      h(
        "p.line",
        h("span.ref", isMemory ? node.id : node.kind),
        h("button.plain", { onclick: () => tools.choose(null) }, "Close"),
      ),
      h("h2", node.title),
      isMemory && h("p.chips", standing(node, { withFresh: true }), h("span.badge", node.type)),
      h(
        "p.actions",
        h("a.button", { href: nodeHref(node) }, isMemory ? "Open memory" : "List memories"),
        h("a.button", { href: graphHref(node.id) }, "Neighbourhood"),
      ),
    ),
    isMemory ? neighbours(node, tools) : about && memories(node, about, tools),
  ];
}

function neighbours(node, tools) {
  const edges = node.links.toSorted((a, b) => worstFirst(otherEnd(a, node), otherEnd(b, node)));
  const edgeRow = (edge) => row(otherEnd(edge, node), RELATIONS[edge.kind][edge.from === node ? 0 : 1], tools);
  const links = count(node.degree, "link");
  return [
    h("h2.label", edges.length < node.degree ? `${number(edges.length)} of its ${links} are in view` : links),
    tools.paged(node.id, edges, edgeRow),
  ];
}

function memories(node, { inUse, others }, tools) {
  const levels = Object.fromEntries(
    [...Map.groupBy(inUse, (each) => each.freshness)].map(([level, all]) => [level, all.length]),
  );
  const memoryRow = (memory) =>
    row(memory, memory.branch ? `uncommitted on branch ${memory.branch}` : memory.scope, tools);
  const search = filterOf(node);
  return [
    h(
      "p.tally",
      listLink({ ...search, status: "in-use" }, count(inUse.length, "memory", "memories")),
      doubtLinks(levels, search),
    ),
    tools.paged(node.id, inUse.toSorted(worstFirst), memoryRow),
    others.length > 0 && [h("h2.label", "Not counted"), tools.paged(`others of ${node.id}`, others, memoryRow)],
  ];
}

function worstFirst(one, other) {
  const doubts = Object.keys(LEVELS).filter((level) => level !== "fresh");
  const rank = (node) =>
    !isHistory(node) && doubts.includes(node.freshness) ? doubts.indexOf(node.freshness) : doubts.length;
  return rank(one) - rank(other);
}

// A node that is not on show leads to its neighbourhood. Another worktree's memory has none.
function row(node, note, { graph, choose }) {
  const content = [
    h("span.line", h("strong", node.title), node.kind === "memory" && standing(node)),
    h("span.meta", note),
  ];
  const drawn = graph.byId.get(node.id);
  if (drawn) return h("button.row", { onclick: () => choose(drawn), "data-key": node.id }, content);
  return h("a.row", { href: node.branch ? nodeHref(node) : graphHref(node.id), "data-key": node.id }, content);
}
