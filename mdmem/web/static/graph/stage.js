// The canvas: it keeps a scene painted, and says which node is under a pointer.
import { h } from "../dom.js";
import { Camera, steer } from "./camera.js";
import { bounds } from "./layout.js";
import { overview, paint } from "./paint.js";
import { resolvedColours } from "./palette.js";

const REST_MS = 150;
const HELP =
  "Graph of memories. Arrow keys pan, plus and minus zoom, and 0 fits. The list beside it has the same nodes.";

export function createStage({ onChoose, onOpen }) {
  const canvas = h("canvas", { tabindex: 0, role: "application", "aria-label": HELP });
  const pen = canvas.getContext("2d", { alpha: false });
  const camera = new Camera(canvas, onMove);
  const scene = { camera, colours: resolvedColours() };
  let hovered, frame, rest;

  function onMove() {
    clearTimeout(rest);
    rest = setTimeout(() => update({ isMoving: false }), REST_MS);
    update({ isMoving: true });
  }

  function redraw() {
    frame ??= requestAnimationFrame(draw);
  }

  function draw() {
    frame = null;
    const [width, height, ratio] = [canvas.clientWidth, canvas.clientHeight, Math.min(devicePixelRatio, 2)];
    if (!scene.graph || !width) return;
    const size = [Math.round(width * ratio), Math.round(height * ratio)];
    if (canvas.width !== size[0] || canvas.height !== size[1]) [canvas.width, canvas.height] = size;
    pen.setTransform(ratio, 0, 0, ratio, 0, 0);
    scene.overview ??= overview(scene);
    paint(pen, { ...scene, width, height, ratio, focus: hovered ?? scene.chosen });
  }

  function nodeAt(x, y) {
    let [nearest, least] = [null, 8];
    for (const node of scene.graph?.nodes ?? []) {
      const distance = Math.hypot(node.px - x, node.py - y) - node.size;
      if (distance < least) [nearest, least] = [node, distance];
    }
    return nearest;
  }

  function onPoint(x, y) {
    if (hovered === (hovered = nodeAt(x, y))) return;
    canvas.classList.toggle("over", Boolean(hovered));
    redraw();
  }

  const fit = () => scene.graph?.groups.length && camera.fit(bounds(scene.graph.groups));
  steer(camera, { onPoint, onTap: (x, y) => onChoose(nodeAt(x, y)) });
  canvas.addEventListener("dblclick", (event) => onOpen(nodeAt(event.offsetX, event.offsetY)));
  canvas.addEventListener("keydown", ({ key }) => {
    if (key === "0") fit();
    if (key === "Enter") onOpen(scene.chosen);
  });
  new ResizeObserver(() => (camera.isFitted ? fit() : redraw())).observe(canvas);
  window.addEventListener("themechange", () => update({ colours: resolvedColours() }));

  // Takes any of `graph`, `colouring`, `colours`, `chosen` and `isMoving`.
  function update(changes) {
    if (["graph", "colouring", "colours"].some((key) => key in changes && changes[key] !== scene[key]))
      scene.overview = null;
    Object.assign(scene, changes);
    if (changes.graph) hovered = null;
    if (changes.graph && camera.isFitted) fit();
    redraw();
  }

  return { canvas, camera, fit, update };
}
