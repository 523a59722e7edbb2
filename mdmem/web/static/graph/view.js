// The graph, its controls and its panel.
import { get, loader } from "../api.js";
import { arrowKeys, fill, h } from "../dom.js";
import { count, empty, failure, number, options, pager } from "../parts.js";
import { amend, current, query } from "../route.js";
import { layOut } from "./layout.js";
import { COLOURINGS, legend } from "./palette.js";
import { graphHref, matchesElsewhere, memoriesAbout, nodeDetails, nodeHref, nodeList } from "./panel.js";
import { createStage } from "./stage.js";

const PAGE = 60;
const NO_NODE = "none";

// The address has the centre that the graph is `around`, its `depth` and `colour`, and the chosen `node`.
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
  const paged = pager(PAGE, drawPanel);
  let asked, graph, chosen, wantsFirst;
  let fetched = {}; // What mdmem has added to the panel, and for which `subject`.

  const subject = () => chosen?.id ?? `words ${field.value}`;
  const loadPanel = loader(
    (answer) => {
      fetched = answer;
      drawPanel();
    },
    (error) => fill(panel, failure(error)),
  );
  const load = loader(render, (error) => {
    graph = chosen = null;
    for (const part of [panel, key]) fill(part);
    fill(summary, "No graph");
    fill(notice, failure(error), h("a", { href: graphHref() }, "Show the whole graph"));
  });

  function choose(node) {
    amend("graph", { node: node?.id ?? (graph?.around && NO_NODE) });
  }

  function reveal(node) {
    choose(node);
    if (!node || (stage.camera.isFitted && stage.camera.scale > 0.7)) return;
    stage.camera.zoom(Math.max(1, 0.8 / stage.camera.scale));
    stage.camera.centre(node);
  }

  function showChosen() {
    if (!graph) return;
    const node = graph.byId.get(current().params.node ?? graph.around);
    const [hadFocus, isNew] = [panel.contains(document.activeElement), node?.id !== chosen?.id];
    stage.update({ chosen: (chosen = node) });
    element.classList.toggle("has-choice", Boolean(node));
    drawPanel();
    if (isNew) panel.scrollTop = 0;
    if (isNew && hadFocus) (panel.querySelector(".chosen a") ?? field).focus();

    const [wanted, words] = [subject(), field.value];
    if (node && node.kind !== "memory") loadPanel(async () => ({ subject: wanted, found: await memoriesAbout(node) }));
    if (!node && words.trim()) loadPanel(async () => ({ subject: wanted, found: await matchesElsewhere(words) }));
  }

  function drawPanel() {
    if (!graph) return;
    const found = fetched.subject === subject() ? fetched.found : undefined;
    const tools = { graph, paged, choose: reveal };
    fill(panel, chosen ? nodeDetails(chosen, found, tools) : nodeList(field.value, found, tools));
    // Enter waits for a match, if only mdmem knows of one.
    const first = wantsFirst && panel.querySelector(".row");
    if (first || found) wantsFirst = false;
    if (first) first.click();
  }

  function recolour() {
    stage.update({ colouring: colour.value });
    if (graph) fill(key, legend(graph, colour.value));
  }

  function render(answer) {
    if (graph && graph.around !== answer.around) {
      stage.camera.isFitted = true;
      field.value = "";
    }
    graph = layOut(answer, stage.canvas.clientWidth / stage.canvas.clientHeight || 1);
    graph.nodes.sort((a, b) => b.links.length - a.links.length);
    stage.update({ graph });
    recolour();
    showChosen();
    depth.hidden = !graph.around;
    fill(summary, described(answer, graph.byId.get(graph.around)));
    const advice = "Memories appear here with their links, their entities and the source files that they describe.";
    fill(notice, !answer.total && empty("Nothing to draw yet", advice));
  }

  field.addEventListener("input", () => {
    wantsFirst = false;
    choose(null);
  });
  field.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.isComposing) return;
    wantsFirst = true;
    drawPanel();
  });
  element.addEventListener("keydown", (event) => event.key === "Escape" && choose(null));
  arrowKeys(panel, field);

  function show(params, news) {
    const part = { around: params.around, depth: params.depth };
    if (Object.hasOwn(COLOURINGS, params.colour)) colour.value = params.colour;
    depth.value = params.depth ?? "2";
    recolour();
    showChosen();
    if (news || asked !== query(part)) load(() => get("api/graph", part));
    asked = query(part);
  }

  return { element, show, follows: ["memories", "freshness"] };
}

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
    ? h("a", { href: "#graph", onclick: ({ target }) => (target.href = graphHref()) }, "Leave")
    : "The whole is too large to draw; find a node to go elsewhere.";
  return [`${number(nodes.length)} of ${count(total, "node")}, around `, h("strong", centre.title), ". ", rest];
}
