// Draws one frame of the graph, in screen pixels.
import { isCurrent, isHistory } from "../parts.js";
import { bounds, otherEnd } from "./layout.js";
import { COLOURINGS, LINES } from "./palette.js";

const FONT = getComputedStyle(document.body).fontFamily;
const MOST_LABELS = 70;
const FEW_NODES = 250;
const FEW_EDGES = 200;
const ROOMY_SCALE = 0.55; // Any smaller, and names would cover one another.
const OVERVIEW_PIXELS = 1400;

// Leaves each node's place on the screen in `px`, `py` and `size`.
export function paint(pen, scene) {
  const { graph, camera, colours, focus, width, height } = scene;
  const isSeen = (node) => node.px > -20 && node.py > -20 && node.px < width + 20 && node.py < height + 20;
  place(scene);
  const nodes = graph.nodes.filter(isSeen);
  const dims = focus && focus.id !== graph.around; // All of a neighbourhood bears on its centre.
  const near = focus ? [focus, ...focus.links.map((edge) => otherEnd(edge, focus))] : [];

  pen.fillStyle = colours.page;
  pen.fillRect(0, 0, width, height);
  if (nodes.length > FEW_NODES && (scene.isMoving || dims)) {
    const { picture, left, top, scale } = scene.overview;
    const [x, y] = camera.toScreen({ x: left, y: top });
    pen.drawImage(picture, x, y, (picture.width * camera.scale) / scale, (picture.height * camera.scale) / scale);
  } else {
    everything(
      pen,
      scene,
      nodes,
      graph.edges.filter((edge) => isSeen(edge.from) || isSeen(edge.to)),
    );
  }
  if (dims) {
    [pen.fillStyle, pen.globalAlpha] = [colours.page, 0.7];
    pen.fillRect(0, 0, width, height);
    pen.globalAlpha = 1;
  }
  if (focus) {
    lines(pen, scene, focus.links, 1, focus.links.length > FEW_EDGES);
    shapes(pen, scene, near);
    pen.strokeStyle = colours.text;
    pen.lineWidth = 1.5;
    circle(pen, focus.px, focus.py, focus.size + 4);
    pen.stroke();
  }
  const named = !dims && camera.scale > ROOMY_SCALE && nodes.length <= FEW_NODES ? nodes : near.filter(isSeen);
  labels(pen, scene, named, dims ? near : nodes);
}

// A picture of the whole graph. Without a graphics card thousands of shapes take too long for a frame, so this
// stands in for them while the view moves, or while they are only the background.
export function overview(scene) {
  if (scene.graph.nodes.length <= FEW_NODES) return null;
  const { left, top, right, bottom } = bounds(scene.graph.groups);
  const scale = OVERVIEW_PIXELS / Math.max(right - left, bottom - top);
  const picture = new OffscreenCanvas((right - left) * scale, (bottom - top) * scale);
  const pen = picture.getContext("2d", { alpha: false });
  const toScreen = ({ x, y }) => [(x - left) * scale, (y - top) * scale];
  const whole = { ...scene, ratio: 1, camera: { scale, toScreen } };
  pen.fillStyle = scene.colours.page;
  pen.fillRect(0, 0, picture.width, picture.height);
  place(whole);
  everything(pen, whole, scene.graph.nodes, scene.graph.edges);
  return { picture: picture.transferToImageBitmap(), left, top, scale };
}

function place({ graph, camera }) {
  const growth = Math.min(Math.max(camera.scale, 0.3), 1.4);
  for (const node of graph.nodes) {
    [node.px, node.py] = camera.toScreen(node);
    node.size = growth * ((node.kind === "memory" ? 5.5 : 3.5) + Math.min(Math.sqrt(node.links.length), 5) * 0.8);
  }
}

function everything(pen, scene, nodes, edges) {
  const isBusy = edges.length > FEW_EDGES;
  discs(pen, scene);
  lines(pen, scene, edges, isBusy ? 0.22 : 0.75, isBusy);
  shapes(pen, scene, nodes);
}

function circle(pen, x, y, radius) {
  pen.beginPath();
  pen.arc(x, y, radius, 0, 2 * Math.PI);
}

function discs(pen, { graph, camera, colours }) {
  [pen.fillStyle, pen.strokeStyle, pen.lineWidth] = [colours.surface, colours.line, 1];
  for (const group of graph.groups) {
    circle(pen, ...camera.toScreen(group), group.radius * camera.scale);
    pen.fill();
    pen.stroke();
  }
}

// A line at a time, and no wider than a pixel when there are many: both are far quicker to rasterise.
function lines(pen, { colours, ratio }, edges, opacity, isBusy) {
  pen.globalAlpha = opacity;
  for (const [kind, members] of Map.groupBy(edges, (edge) => edge.kind)) {
    const { colour, isPlain } = LINES[kind];
    pen.strokeStyle = pen.fillStyle = colours[colour];
    pen.lineWidth = isBusy ? 1 / ratio : isPlain ? 1 : 1.5;
    for (const { from, to } of members) {
      pen.beginPath();
      pen.moveTo(from.px, from.py);
      pen.lineTo(to.px, to.py);
      pen.stroke();
      if (!isBusy && !isPlain && kind !== "related") arrowhead(pen, from, to);
    }
  }
  pen.globalAlpha = 1;
}

function arrowhead(pen, from, to) {
  const angle = Math.atan2(from.py - to.py, from.px - to.px);
  const [x, y] = [to.px + (to.size + 1) * Math.cos(angle), to.py + (to.size + 1) * Math.sin(angle)];
  pen.beginPath();
  pen.moveTo(x, y);
  for (const turn of [-0.42, 0.42]) pen.lineTo(x + 9 * Math.cos(angle + turn), y + 9 * Math.sin(angle + turn));
  pen.fill();
}

function shapes(pen, { colours, colouring }, nodes) {
  const colourOf = (node) => (node.kind === "memory" ? COLOURINGS[colouring](node)[1] : "quiet");
  for (const [colour, members] of Map.groupBy(nodes, colourOf)) {
    pen.fillStyle = colours[colour];
    for (const { kind, px, py, size } of members) {
      if (kind === "file") {
        pen.fillRect(px - size * 0.8, py - size * 0.8, size * 1.6, size * 1.6);
        continue;
      }
      if (kind === "memory") circle(pen, px, py, size);
      else diamond(pen, px, py, size * 1.2);
      pen.fill();
    }
  }
  pen.fillStyle = colours.surface;
  for (const { px, py, size } of nodes.filter((node) => node.kind === "memory" && !isCurrent(node))) {
    circle(pen, px, py, size * 0.55);
    pen.fill();
  }
}

function diamond(pen, x, y, reach) {
  pen.beginPath();
  pen.moveTo(x, y - reach);
  pen.lineTo(x + reach, y);
  pen.lineTo(x, y + reach);
  pen.lineTo(x - reach, y);
}

// The best-linked nodes are named first, each on whichever side covers no other name or node.
function labels(pen, { graph, camera, colours, focus, width, height, isMoving }, candidates, obstacles) {
  const taken = candidates.length
    ? obstacles.map(({ px, py, size }) => [px - size, py - size, 2 * size, 2 * size])
    : [];
  const isFree = ([x, y, w, h]) =>
    x > 0 &&
    y > 0 &&
    x + w < width &&
    y + h < height &&
    !taken.some((t) => x < t[0] + t[2] && t[0] < x + w && y < t[1] + t[3] && t[1] < y + h);
  const write = (text, box) => {
    taken.push(box);
    if (!isMoving) pen.strokeText(text, box[0], box[1] + 11);
    pen.fillText(text, box[0], box[1] + 11);
  };
  [pen.strokeStyle, pen.lineWidth, pen.lineJoin] = [colours.surface, 3, "round"];
  pen.font = `600 12px ${FONT}`;
  pen.fillStyle = colours.text;
  for (const group of graph.groups) {
    const [x, y] = camera.toScreen(group);
    const length = pen.measureText(group.name).width;
    const box = [x - length / 2, y - group.radius * camera.scale - 16, length, 15];
    if ((candidates.length && camera.scale > ROOMY_SCALE) || isFree(box)) write(group.name, box);
  }
  pen.font = `11px ${FONT}`;
  const isBroken = (node) => node.freshness === "broken" && !isHistory(node);
  const priority = (node) => (node === focus ? Infinity : node.links.length + (isBroken(node) ? 10 : 0));
  for (const node of candidates.toSorted((a, b) => priority(b) - priority(a)).slice(0, MOST_LABELS)) {
    const { px, py, size } = node;
    const text = shortened(node, node === focus ? 70 : candidates.length < 16 || camera.scale > 1.8 ? 40 : 22);
    const length = pen.measureText(text).width;
    const gap = size + (node === focus ? 8 : 4);
    const places = [
      [px - length / 2, py + gap - 2],
      [px + gap, py - 7],
      [px - gap - length, py - 7],
      [px - length / 2, py - gap - 12],
    ];
    const boxes = places.map((place) => [...place, length, 14]);
    const box = boxes.find(isFree) ?? (node === focus && boxes[0]);
    pen.fillStyle = node.kind === "memory" ? colours.text : colours.quiet;
    if (box) write(text, box);
  }
}

function shortened({ kind, title }, most) {
  const text = kind === "file" && most < 70 ? title.split("/").pop() : title;
  return text.length > most ? `${text.slice(0, most - 1).trimEnd()}…` : text;
}
