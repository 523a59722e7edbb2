// The theme and the editor, which the browser remembers.
import { h } from "./dom.js";
import { options } from "./parts.js";

const fileAddress = (scheme) => (path, line) => `${scheme}://file/${escaped(path)}:${line}`;
const escaped = (path) =>
  path
    .split(/[\\/]/)
    .filter(Boolean)
    .map(encodeURIComponent)
    .join("/")
    .replace(/^(\w)%3A/, "$1:");
const EDITORS = {
  "VS Code": fileAddress("vscode"),
  Cursor: fileAddress("cursor"),
  Windsurf: fileAddress("windsurf"),
  Zed: fileAddress("zed"),
  IntelliJ: (path, line) => `idea://open?file=${encodeURIComponent(path)}&line=${line}`,
};
const THEMES = ["auto", "light", "dark"];
const chosen = {};

// Storage can be switched off, and then a choice lasts as long as the page.
function preference(name, allowed, value) {
  if (value) chosen[name] = value;
  try {
    if (value) localStorage.setItem(name, value);
    chosen[name] ??= localStorage.getItem(name);
  } catch {}
  return allowed.includes(chosen[name]) ? chosen[name] : allowed[0];
}

const editor = (value) => preference("editor", Object.keys(EDITORS), value);

export function editorLink(path, line, label) {
  const link = h("a", { "data-path": path, "data-line": line ?? 1 }, label);
  aim(link);
  return link;
}

function aim(link) {
  link.href = EDITORS[editor()](link.dataset.path.toWellFormed(), link.dataset.line);
}

export function editorChoice() {
  const select = h("select", { "aria-label": "Editor" }, options(Object.keys(EDITORS)));
  select.value = editor();
  select.addEventListener("change", () => {
    editor(select.value);
    document.querySelectorAll("a[data-path]").forEach(aim);
  });
  return select;
}

export function startTheme(button) {
  const apply = (value) => {
    const theme = preference("theme", THEMES, value);
    document.documentElement.dataset.theme = theme;
    button.textContent = `Theme: ${theme}`;
    window.dispatchEvent(new Event("themechange"));
  };
  button.addEventListener("click", () => apply(THEMES[(THEMES.indexOf(preference("theme", THEMES)) + 1) % 3]));
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => apply());
  apply();
}
