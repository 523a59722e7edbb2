// Building elements. Strings only ever become text nodes; the page's policy forbids parsing HTML.

// h("a.row.quiet", { href }, "text", [more]). The attributes are optional, and empty children are skipped.
export function h(name, ...rest) {
  const [tag, ...classes] = name.split(".");
  const element = document.createElement(tag);
  if (classes.length) element.className = classes.join(" ");
  for (const [key, value] of Object.entries(rest[0]?.constructor === Object ? rest.shift() : {})) {
    if (typeof value === "function") element.addEventListener(key.slice(2), value);
    else if (value != null && value !== false) element.setAttribute(key, value);
  }
  return appended(element, rest);
}

function appended(parent, children) {
  for (const child of children.flat(Infinity)) if (child != null && child !== false) parent.append(plain(child));
  return parent;
}

// A direction override would make text read as something else, so it is spelled out, as at a terminal.
function plain(child) {
  const spelled = (mark) => `\\u${mark.charCodeAt(0).toString(16)}`;
  return typeof child === "string" ? child.replace(/[\u202a-\u202e\u2066-\u2069]/g, spelled) : child;
}

// Replaces the children, keeping the keyboard's place and whatever was unfolded.
export function fill(parent, ...children) {
  const identity = (element) => element.dataset.key ?? element.getAttribute("href") ?? element.textContent;
  const focused = parent.contains(document.activeElement) && document.activeElement;
  const unfolded = [...parent.querySelectorAll("details[open]")].map(identity);
  const rowsBefore = parent.querySelectorAll(".row").length;
  parent.replaceChildren(appended(document.createDocumentFragment(), children));
  for (const each of parent.querySelectorAll("details")) each.open = unfolded.includes(identity(each));
  if (focused && !focused.isConnected) {
    const same = [...parent.querySelectorAll(focused.tagName)].find((each) => identity(each) === identity(focused));
    const firstNewRow = focused.matches(".more") && parent.querySelectorAll(".row")[rowsBefore];
    (firstNewRow || same)?.focus({ preventScroll: true });
  }
}

// The up and down arrows move through a list. Up from its first row is the field above it, and down from there is
// the list, unless the caller sees to that itself.
export function arrowKeys(list, field, { entersList = true } = {}) {
  const step = (event) => {
    const by = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!by) return;
    event.preventDefault();
    const stops = [field, ...list.querySelectorAll(".row, .more")].filter(Boolean);
    stops[stops.indexOf(event.target) + by]?.focus();
  };
  list.addEventListener("keydown", step);
  if (entersList) field?.addEventListener("keydown", step);
}

// Opening a row by keyboard moves into the pane, where the keys scroll. Escape or the left arrow goes back.
export function paneKeys(list, pane) {
  const isByKeyboard = (click) => click.detail === 0;
  list.addEventListener("click", (event) => isByKeyboard(event) && event.target.matches("a.row") && pane.focus());
  pane.addEventListener("keydown", (event) => {
    const leaves = event.key === "Escape" || (event.key === "ArrowLeft" && event.target === pane && !event.altKey);
    if (leaves) (list.querySelector(".row[aria-current]") ?? list.querySelector(".row"))?.focus();
  });
}

// Remembers how far an element was scrolled for each thing that it has shown. Gives a function that scrolls back to
// there, and that takes the name of the thing if it is another.
export function scrollKeeper(element) {
  const places = new Map();
  let shown;
  element.addEventListener("scroll", () => element.offsetParent && places.set(shown, element.scrollTop));
  return (name = shown) => {
    // A scroll is reported a frame late, so the element's own place is newer, unless hiding has reset it.
    if (name === shown && element.scrollTop) places.set(name, element.scrollTop);
    shown = name;
    const place = places.get(name) ?? 0;
    if (element.scrollTop !== place) element.scrollTop = place;
  };
}
