// Which part of the graph is in view, and the pointers and keys that move it.

export class Camera {
  x = 0;
  y = 0;
  scale = 1;
  isFitted = true; // Until someone moves it, it follows the size of the graph and of the window.

  constructor(canvas, onMove) {
    Object.assign(this, { canvas, onMove });
  }

  toScreen = (point) => [point.x * this.scale + this.x, point.y * this.scale + this.y];

  fit({ left, top, right, bottom }) {
    const room = [this.canvas.clientWidth - 32, this.canvas.clientHeight - 56];
    this.scale = Math.max(0.02, Math.min(room[0] / (right - left), room[1] / (bottom - top), 2.2));
    this.centre({ x: (left + right) / 2, y: (top + bottom) / 2 });
    this.isFitted = true;
  }

  centre(point) {
    const [x, y] = this.toScreen(point);
    this.pan(this.canvas.clientWidth / 2 - x, this.canvas.clientHeight / 2 - y);
  }

  pan(dx, dy) {
    this.x += dx;
    this.y += dy;
    this.isFitted = false;
    this.onMove();
  }

  zoom(wanted, x = this.canvas.clientWidth / 2, y = this.canvas.clientHeight / 2) {
    const factor = Math.min(Math.max(this.scale * wanted, 0.02), 6) / this.scale;
    this.scale *= factor;
    this.pan((this.x - x) * (factor - 1), (this.y - y) * (factor - 1));
  }
}

// `onPoint` and `onTap` get a place on the canvas; a drag or a pinch is neither.
export function steer(camera, { onPoint, onTap }) {
  const { canvas } = camera;
  const pointers = new Map();
  let travelled = 0;
  canvas.addEventListener("pointerdown", (event) => {
    canvas.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, [event.offsetX, event.offsetY]);
    travelled = pointers.size > 1 ? Infinity : 0;
  });
  canvas.addEventListener("pointermove", ({ pointerId, offsetX: x, offsetY: y }) => {
    const before = pointers.get(pointerId);
    if (!before) return onPoint(x, y);
    const other = [...pointers.values()].find((each) => each !== before);
    pointers.set(pointerId, [x, y]);
    travelled += Math.hypot(x - before[0], y - before[1]);
    if (!other) return camera.pan(x - before[0], y - before[1]);
    const gap = (point) => Math.hypot(point[0] - other[0], point[1] - other[1]) || 1;
    camera.zoom(gap([x, y]) / gap(before), ...other);
  });
  canvas.addEventListener("pointerup", (event) => {
    if (pointers.delete(event.pointerId) && travelled < 6) onTap(event.offsetX, event.offsetY);
  });
  canvas.addEventListener("pointercancel", (event) => pointers.delete(event.pointerId));
  canvas.addEventListener("pointerleave", () => onPoint(-Infinity, -Infinity));
  const onWheel = (event) => {
    event.preventDefault();
    const pixels = event.deltaY * (event.deltaMode ? 30 : 1) * (event.ctrlKey ? 4 : 1); // With Ctrl, it is a pinch.
    camera.zoom(Math.exp(-pixels / 500), event.offsetX, event.offsetY);
  };
  canvas.addEventListener("wheel", onWheel, { passive: false });
  canvas.addEventListener("keydown", (event) => {
    const step = { ArrowLeft: [60, 0], ArrowRight: [-60, 0], ArrowUp: [0, 60], ArrowDown: [0, -60] }[event.key];
    const factor = { "+": 1.3, "=": 1.3, "-": 1 / 1.3 }[event.key];
    if (event.ctrlKey || event.metaKey || event.altKey || !(step || factor)) return;
    event.preventDefault();
    if (step) camera.pan(...step);
    else camera.zoom(factor);
  });
}
