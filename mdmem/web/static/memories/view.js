// The list of memories that a search gives. Beside it is the open memory, or else what needs attention.
import { get, loader } from "../api.js";
import { arrowKeys, fill, h, paneKeys, scrollKeeper } from "../dom.js";
import { failure } from "../parts.js";
import { amend, current, href, memoryHref, query } from "../route.js";
import { setTitle } from "../title.js";
import { attentionPane } from "./attention.js";
import { searchControls } from "./filters.js";
import { reading } from "./reading.js";
import { results } from "./results.js";

const PAGE = 50;
const FIRST_ROW_KEYS = { Enter: (row) => row.click(), ArrowDown: (row) => row.focus() };

// The address has the open `memory`, how many `rows` are on show, and on a phone whether `attention` is. The rest is
// the search.
const searchIn = ({ memory, rows, attention, ...search }) => search;

export function memoriesView() {
  const controls = searchControls(changeSearch);
  const attention = attentionPane();
  const list = h("div.scroll.results");
  const pane = h("div.scroll.pane", { tabindex: -1 });
  const element = h("div.split", h("div.side", controls.element, list), pane);
  const [scrollList, scrollPane] = [scrollKeeper(list), scrollKeeper(pane)];
  let asked = {};
  let listed, opened;
  let pending; // What a key asked to do with the first row, while the list lagged behind typing.

  arrowKeys(list, controls.field, { entersList: false });
  paneKeys(list, pane);
  controls.field.addEventListener("keydown", (event) => {
    const action = FIRST_ROW_KEYS[event.key];
    if (!action || event.isComposing) return;
    event.preventDefault();
    pending = action;
    actOnFirstRow();
  });
  // A link made under an earlier search must keep the present one. The list has such links while it lags behind typing.
  element.addEventListener("click", (event) => {
    const ref = new URLSearchParams(event.target.closest("a[href^='#memories?']")?.hash.split("?")[1]).get("memory");
    if (ref) event.target.closest("a").href = memoryHref(ref);
  });

  const loadList = loader(
    (answer) => {
      const isFirst = listed === undefined;
      listed = query(answer.search);
      fill(list, results(answer, showMore));
      controls.offer(answer.project, searchIn(current().params));
      scrollList(listed);
      markOpen();
      if (isFirst) list.querySelector("[aria-current]")?.scrollIntoView({ block: "center" });
      actOnFirstRow();
    },
    (error) => {
      listed = null;
      fill(list, failure(error));
    },
  );
  const loadPane = loader(
    (answer) => {
      const isAnother = opened?.ref !== answer?.memory.ref;
      opened = answer?.memory;
      fill(pane, back(), answer ? reading(answer) : attention.element);
      scrollPane(opened?.ref ?? "");
      nameTab();
      if (opened && isAnother && (!list.offsetParent || document.activeElement === document.body)) pane.focus();
    },
    (error) => {
      opened = null;
      fill(pane, back(), failure(error));
      nameTab();
    },
  );

  const nameTab = () => element.isConnected && setTitle({ subject: opened?.title });

  // The open memory belongs to the search that found it, so Back leads to the two together.
  function changeSearch(changes) {
    pending = null;
    amend("memories", { ...changes, memory: null, rows: null }, { isNewEntry: Boolean(current().params.memory) });
  }

  function actOnFirstRow() {
    if (!pending || listed !== query(searchIn(current().params))) return;
    const [action, row] = [pending, list.querySelector(".row")];
    pending = null;
    if (row) action(row);
  }

  function markOpen() {
    const { memory } = current().params;
    for (const row of list.querySelectorAll(".row"))
      row.ariaCurrent = memory && row.dataset.key === memory ? "true" : null;
  }

  function showMore() {
    amend("memories", { rows: (Number(current().params.rows) || PAGE) + PAGE });
  }

  function show(params, news) {
    const search = searchIn(params);
    const before = asked;
    asked = { list: query({ ...search, limit: params.rows }), memory: params.memory ?? "" };
    controls.show(search);
    element.classList.toggle("open", Boolean(params.memory || params.attention));
    scrollList();
    scrollPane();
    markOpen();
    nameTab();
    if (news || asked.list !== before.list) loadList(() => listFor(search, params.rows ?? PAGE));
    if (asked.memory === before.memory && (!news || news === "journal")) return;
    loadPane(async () => (params.memory ? get(`page/memories/${encodeURIComponent(params.memory)}`) : null));
    if (!params.memory) attention.refresh();
  }

  return { element, show, follows: ["memories", "freshness", "journal", "code"] };
}

async function listFor(search, limit) {
  const [found, project, levels] = await Promise.all([
    get("api/search", { ...search, limit, complete: true, plain: true }),
    get("page/project"),
    // Broken memories rank last, so the unfiltered list points to them.
    query(search) ? {} : get("page/freshness"),
  ]);
  return { found, project, search, levels };
}

function back() {
  const onclick = ({ target }) =>
    (target.href = href("memories", { ...current().params, memory: null, attention: null }));
  return h("a.back", { href: "#memories", onclick }, "← Memories");
}
