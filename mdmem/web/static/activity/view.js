// What hooks have put before agents, and each session from start to end.
import { get, loader } from "../api.js";
import { arrowKeys, fill, h, paneKeys, scrollKeeper } from "../dom.js";
import { count, empty, failure, moreButton, options, time } from "../parts.js";
import { editorLink } from "../preferences.js";
import { amend, current, href, query } from "../route.js";
import { ACTIONS, entryRow, hookRow } from "./steps.js";

const PAGE = 100;

// The address has the open `session` and an `entry` to scroll to, or the `action` that the feed is narrowed to. On a
// phone, `list` shows the sessions instead.
export function activityView() {
  const list = h("div.scroll");
  const pane = h("div.scroll.pane", { tabindex: -1 });
  const element = h("div.split.activity", h("div.side", list), pane);
  const [scrollList, scrollPane] = [scrollKeeper(list), scrollKeeper(pane)];
  const limits = { sessions: 30, hooks: PAGE };
  let shown, firstStep;
  const more = (name) => () => {
    limits[name] += PAGE;
    show(current().params);
  };
  const loadList = loader(
    (answer) => {
      fill(list, sessionList(answer, more("sessions")));
      markOpen();
    },
    (error) => fill(list, failure(error)),
  );
  const loadPane = loader(render, (error) => fill(pane, back(), failure(error)));
  arrowKeys(list);
  paneKeys(list, pane);

  function render({ params, session, hooks }) {
    const isAnother = shown?.address !== query(params);
    const wasAtEnd = pane.scrollTop > 0 && pane.scrollHeight - pane.scrollTop - pane.clientHeight < 2;
    shown = { address: query(params), name: session?.name };
    if (session && isAnother) firstStep = firstToShow(session.steps, params.entry);
    const content = session ? story(session, firstStep, params.entry, showEarlier) : feed(hooks, params, more("hooks"));
    fill(pane, back(), content);
    markOpen();
    const wanted = pane.querySelector(".wanted");
    const followsTheEnd = session && (isAnother ? firstStep > 0 && !wanted : wasAtEnd);
    if (isAnother) scrollPane(shown.address);
    if (isAnother) wanted?.scrollIntoView({ block: "center" });
    if (followsTheEnd) pane.scrollTop = pane.scrollHeight;
  }

  function showEarlier() {
    firstStep = Math.max(0, firstStep - PAGE);
    loadPane.redraw();
  }

  function markOpen() {
    for (const row of list.querySelectorAll(".row")) {
      row.ariaCurrent = row.dataset.key === (shown?.name ?? "") ? "true" : null;
    }
  }

  function show({ list: wantsList, ...params }) {
    element.classList.toggle("open", !wantsList);
    scrollList();
    scrollPane();
    loadList(() => get("page/sessions", { limit: limits.sessions }));
    loadPane(async () =>
      params.session
        ? { params, session: await get(`page/sessions/${encodeURIComponent(params.session)}`) }
        : { params, hooks: await get("page/hooks", { action: params.action, limit: limits.hooks }) },
    );
  }

  return { element, show, follows: ["journal", "activity", "memories"] };
}

const back = () => h("a.back", { href: href("activity", { list: "open" }) }, "← Sessions");

// A long session opens at its end, so that new ones are seen as they come.
function firstToShow(steps, wantedId) {
  const latest = Math.max(0, steps.length - PAGE);
  const wanted = wantedId ? steps.findIndex((step) => step.id === wantedId) : -1;
  return wanted < 0 ? latest : Math.min(latest, Math.max(0, wanted - 5));
}

function sessionList({ sessions, total }, showMore) {
  const row = (each) =>
    h(
      "a.row",
      { href: href("activity", { session: each.name }), "data-key": each.name },
      h("strong.clamped", each.request ?? each.name),
      h("span.meta", time(each.ended), facts(each), ` · ${count(each.total, "entry", "entries")}`),
    );
  return [
    h(
      "a.row",
      { href: "#activity", "data-key": "" },
      h("strong", "What hooks did"),
      h("span.meta", "In every session"),
    ),
    h("h2.label", "Sessions"),
    sessions.map(row),
    !total &&
      empty(
        "No sessions yet",
        "Once `mdmem install` has connected an agent, each of its sessions is recorded here, for you alone.",
      ),
    moreButton(total - sessions.length, showMore),
  ];
}

const facts = ({ host, branch }) => [host && ` · ${host}`, branch && ` · ${branch}`];

function feed({ steps, total, requests }, { action = "" }, showMore) {
  const actions = Object.entries(ACTIONS).map(([name, { label }]) => [name, label]);
  const select = h(
    "select",
    { "aria-label": "Action", onchange: () => amend("activity", { action: select.value }) },
    options([["", "Every action"], ["prompts", "Every prompt"], ...actions]),
  );
  select.value = action;
  const advice = action
    ? "No hook has done that in this project."
    : "When a hook briefs an agent, recalls a memory or denies a call, it shows here. `mdmem doctor` says whether hooks run.";
  const link = (session) =>
    h("a", { href: href("activity", { session }), title: session }, requests[session] ?? session);
  return h(
    "article",
    h("div.heading", h("h1", "What hooks did"), select),
    total
      ? h(
          "ol.feed",
          steps.map((step) => hookRow(step, link(step.session))),
        )
      : empty("Nothing yet", advice),
    moreButton(total - steps.length, showMore),
  );
}

function story(session, first, wantedId, showEarlier) {
  const isOneDay = session.started.slice(0, 10) === session.ended.slice(0, 10);
  const row = (step) => (step.role ? entryRow(step, step.id === wantedId) : hookRow(step));
  return h(
    "article",
    h("p.ref", session.name),
    h("h1.clamped", session.request ?? "A session with no recorded prompt"),
    h(
      "p.meta",
      time(session.started),
      " to ",
      time(session.ended, isOneDay ? {} : undefined),
      facts(session),
      session.path ? [" · ", editorLink(session.path, 1, "Open in editor")] : " · no journal",
    ),
    moreButton(first, showEarlier, "Show earlier"),
    h("ol.feed.story", session.steps.slice(first).map(row)),
  );
}
