// Shows the view that the address names, and keeps it current.
import { activityView } from "./activity/view.js";
import { get, listen } from "./api.js";
import { graphView } from "./graph/view.js";
import { healthView } from "./health.js";
import { memoriesView } from "./memories/view.js";
import { startTheme } from "./preferences.js";
import { current, onNavigation } from "./route.js";
import { setTitle } from "./title.js";

// A view has an `element`, the events that it `follows`, and `show(params, news)`. There is `news`, the name of an
// event, when what the view has loaded may be out of date.
const makers = { memories: memoriesView, graph: graphView, health: healthView, activity: activityView };
const views = {};
const lastAddress = {};
const main = document.querySelector("main");
const tabs = Object.fromEntries([...document.querySelectorAll(".bar nav a")].map((tab) => [tab.hash.slice(1), tab]));
let shown;

function show() {
  const { view, params } = current();
  const name = Object.hasOwn(makers, view) ? view : "memories";
  shown = views[name] ??= makers[name]();
  lastAddress[name] = location.hash;
  // A tab leads back to its view as it was left. That of the present view leads to its start.
  for (const [each, tab] of Object.entries(tabs)) {
    tab.ariaCurrent = each === name ? "page" : null;
    tab.href = (each !== name && lastAddress[each]) || `#${each}`;
  }
  const hasArrived = !shown.element.isConnected;
  if (hasArrived) {
    main.replaceChildren(shown.element);
    setTitle({ subject: name === "memories" ? "" : tabs[name].textContent });
  }
  shown.show(params, hasArrived && "ready");
}

async function nameProject() {
  const { root } = await get("page/project");
  const name = root ? root.split(/[\\/]/).pop() : "no project";
  document.querySelector("#project").textContent = name;
  setTitle({ project: name });
}

function showConnection(state) {
  const live = document.querySelector("#live");
  live.textContent = live.dataset.state = state;
  live.title = state === "Offline" ? "Run mdmem ui again, and open the address that it prints." : "";
}

// Empties a search box as typing would, so that its list follows. An empty one is left.
function escapeFrom(field) {
  if (!field.value) return field.blur();
  field.value = "";
  field.dispatchEvent(new Event("input"));
}

function startSearch() {
  const field = () => main.querySelector("input[type=search]");
  if (!field()?.offsetParent) {
    history.pushState(null, "", "#memories");
    show();
  }
  field().select();
  field().focus();
}

document.addEventListener("keydown", (event) => {
  if (event.key === "Escape" && event.target.matches("input[type=search]")) {
    event.preventDefault();
    escapeFrom(event.target);
  }
  if (event.key === "ArrowDown" && event.target === document.body && main.querySelector(".row")?.offsetParent) {
    event.preventDefault();
    main.querySelector(".row").focus();
  }
  if (event.ctrlKey || event.metaKey || event.altKey || event.target.matches("input, select")) return;
  const tab = Object.values(tabs)[event.key - 1];
  if (tab) location.hash = tab.hash;
  if (event.key === "/") {
    event.preventDefault();
    startSearch();
  }
});

startTheme(document.querySelector("#theme"));
onNavigation(show);
show();
nameProject().catch(() => showConnection("Offline"));
listen(
  (name) => (name === "ready" || shown.follows.includes(name)) && shown.show(current().params, name),
  showConnection,
);
