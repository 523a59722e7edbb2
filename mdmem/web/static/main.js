// Shows the view that the address names, and keeps it current.
import { activityView } from "./activity.js";
import { get, listen } from "./api.js";
import { graphView } from "./graph/view.js";
import { healthView } from "./health.js";
import { memoriesView } from "./memories/view.js";
import { startTheme } from "./preferences.js";
import { current, onNavigation } from "./route.js";

// A view has an `element`, the events that it `follows`, and `show(params)`, which also refreshes it.
const makers = { memories: memoriesView, graph: graphView, health: healthView, activity: activityView };
const views = {};
const main = document.querySelector("main");
let shown;

function show() {
  const { view, params } = current();
  const name = Object.hasOwn(makers, view) ? view : "memories";
  shown = views[name] ??= makers[name]();
  if (!shown.element.isConnected) main.replaceChildren(shown.element);
  for (const link of document.querySelectorAll(".bar nav a")) {
    link.ariaCurrent = link.hash === `#${name}` ? "page" : null;
  }
  shown.show(params);
}

async function nameProject() {
  const { root } = await get("page/project");
  const name = root ? root.split(/[\\/]/).pop() : "no project";
  document.querySelector("#project").textContent = name;
  document.title = `${name} · mdmem`;
}

function showConnection(state) {
  const live = document.querySelector("#live");
  live.textContent = live.dataset.state = state;
  live.title = state === "Offline" ? "Run mdmem ui again, and open the address that it prints." : "";
}

document.addEventListener("keydown", (event) => {
  if (event.key === "Escape" && event.target.matches("input")) event.target.blur();
  if (event.key === "ArrowDown" && event.target === document.body && main.querySelector(".row")?.offsetParent) {
    event.preventDefault();
    main.querySelector(".row").focus();
  }
  if (event.ctrlKey || event.metaKey || event.altKey || event.target.matches("input, select")) return;
  const name = Object.keys(makers)[event.key - 1];
  if (name) location.hash = name;
  if (event.key === "/") {
    event.preventDefault();
    if (!main.querySelector("input[type=search]")?.offsetParent) {
      history.pushState(null, "", "#memories");
      show();
    }
    main.querySelector("input[type=search]").select();
    main.querySelector("input[type=search]").focus();
  }
});

startTheme(document.querySelector("#theme"));
onNavigation(show);
show();
nameProject().catch(() => showConnection("Offline"));
listen((name) => (name === "ready" || shown.follows.includes(name)) && shown.show(current().params), showConnection);
