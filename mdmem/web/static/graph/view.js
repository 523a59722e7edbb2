// The graph, its controls and its panel.
import { get, loader } from "../api.js";
import { arrowKeys, fill, h } from "../dom.js";
import { count, empty, failure, number, options, refOf } from "../parts.js";
import { amend, current } from "../route.js";
import { layOut } from "./layout.js";
import { COLOURINGS, legend } from "./palette.js";
import { nodeDetails, nodeHref, nodeList } from "./panel.js";
import { createStage } from "./stage.js";

export function graphView() {
  const stage = createStage({ onChoose: choose, onOpen: (node) => node && (location.hash = nodeHref(node)) });
  const field = h("input", { type: "search", placeholder: "Find a node", "aria-label": "Find a node" });
  const colour = setting(
    "colour",
    "Colour",
    Object.keys(COLOURINGS).map((name) => [name, `Colour by ${name}`]),
  );
  const depth = setting(
    "depth",
    "Depth",
    ["1", "2", "3", "4"].map((steps) => [steps, `Within ${count(+steps, "link")}`]),
  );
  const [panel, summary, key, notice] = [
    h("div.scroll"),
    h("p.summary", { role: "status" }),
    h("div.legend"),
    h("div.cover"),
  ];
  const button = (label, name, onclick) => h("button", { "aria-label": name, onclick }, label);
  const zoom = h(
    "span.joined",
    button("−", "Zoom out", () => stage.camera.zoom(1 / 1.4)),
    button("+", "Zoom in", () => stage.camera.zoom(1.4)),
    button("Fit", "Fit to the window", stage.fit),
  );
  const element = h(
    "div.split.graph",
    h("div.side", h("div.controls", field), panel),
    h("div.stage", h("div.toolbar", summary, depth, colour, zoom), h("div.sheet", stage.canvas, notice), key),
  );
  let graph, chosen, centre;

  const listNodes = (elsewhere = []) => fill(panel, nodeList(graph.nodes, field.value, elsewhere, reveal));
  const loadElsewhere = loader(
    ({ results }) => {
      const found = results.map((memory) => ({ id: refOf(memory), title: memory.title }));
      if (!chosen && field.value) listNodes(found.filter(({ id }) => !graph.byId.has(id)));
    },
    (error) => fill(panel, failure(error)),
  );

  function choose(node) {
    const [hadFocus, isNew] = [panel.contains(document.activeElement), node?.id !== chosen?.id];
    stage.update({ chosen: (chosen = node) });
    if (node) fill(panel, nodeDetails(node, reveal));
    else if (graph) listNodes();
    if (!node && centre && field.value) loadElsewhere(async () => ({ ...(await search(field.value)), at: Date.now() }));
    if (isNew) panel.scrollTop = 0;
    if (isNew && hadFocus) (panel.querySelector(".chosen a") ?? field).focus();
  }

  function reveal(node) {
    choose(node);
    if (!node || (stage.camera.isFitted && stage.camera.scale > 0.7)) return;
    stage.camera.zoom(Math.max(1, 0.8 / stage.camera.scale));
    stage.camera.centre(node);
  }

  function recolour() {
    stage.update({ colouring: colour.value });
    if (graph) fill(key, legend(graph, colour.value));
  }

  function render(answer) {
    const isElsewhere = centre !== answer.around;
    centre = answer.around;
    graph = layOut(answer, stage.canvas.clientWidth / stage.canvas.clientHeight || 1);
    graph.nodes.sort((a, b) => b.links.length - a.links.length);
    if (isElsewhere) [stage.camera.isFitted, field.value] = [true, ""];
    stage.update({ graph });
    recolour();
    choose(graph.byId.get(isElsewhere ? centre : chosen?.id));
    depth.hidden = !centre;
    fill(summary, described(answer, graph.byId.get(centre)));
    const advice = "Memories appear here with their links, their entities and the source files that they describe.";
    fill(notice, !answer.total && empty("Nothing to draw yet", advice));
  }

  const load = loader(render, (error) =>
    fill(notice, failure(error), h("a", { href: "#graph" }, "Show the whole graph")),
  );
  field.addEventListener("input", () => choose(null));
  field.addEventListener("keydown", (event) => event.key === "Enter" && panel.querySelector(".row")?.click());
  element.addEventListener("keydown", (event) => event.key === "Escape" && choose(null));
  arrowKeys(panel, field);

  function show(params) {
    colour.value = Object.hasOwn(COLOURINGS, params.colour) ? params.colour : "freshness";
    depth.value = params.depth ?? "2";
    recolour();
    load(() => get("api/graph", { around: params.around, depth: params.depth }));
  }

  return { element, show, follows: ["memories", "freshness"] };
}

const search = (query) => get("api/search", { query, complete: true });

function setting(name, label, values) {
  return h(
    "select",
    { "aria-label": label, onchange: (event) => amend("graph", { [name]: event.target.value }) },
    options(values),
  );
}

function described({ nodes, edges, total }, centre) {
  if (!centre) return `${count(nodes.length, "node")}, ${count(edges.length, "edge")}`;
  const rest = current().params.around
    ? h("a", { href: "#graph" }, "Leave")
    : "The whole is too large to draw; find a node to go elsewhere.";
  return [`${number(nodes.length)} of ${count(total, "node")}, around `, h("strong", centre.title), ". ", rest];
}
