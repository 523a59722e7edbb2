// Requests to mdmem, and its event stream.
import { query } from "./route.js";

const token = new URLSearchParams(location.search).get("token") ?? "";

export async function get(path, params = {}) {
  const headers = { Authorization: `Bearer ${token}` };
  const response = await fetch(`/${path}?${query(params)}`, { headers }).catch(() => {
    throw new Error("mdmem is not answering. Run `mdmem ui` again, and open the address that it prints.");
  });
  if (response.status === 401) throw new Error("`mdmem ui` has been restarted. Open the address that it printed.");
  const body = await response.json();
  if (!response.ok) throw new Error(body.error.message);
  return body;
}

// Gives a function that takes a request to make. One runs at a time and only the latest waits, so that fast typing
// or a burst of events builds no queue. An answer that is the same as the last leaves the page alone, and `redraw`
// renders the last one again. With `restFactor`, a costly request is followed by a rest that many times as long.
export function loader(render, fail, { restFactor = 0 } = {}) {
  let waiting, running, last;
  async function load(request) {
    waiting = request;
    if (running) return;
    running = true;
    while (waiting) {
      const [next, began] = [waiting, performance.now()];
      waiting = null;
      try {
        const answer = await next();
        const text = JSON.stringify(answer);
        if (text !== last) render(answer);
        last = text;
      } catch (error) {
        last = null;
        fail(error);
      }
      if (restFactor) await new Promise((done) => setTimeout(done, restFactor * (performance.now() - began)));
    }
    running = false;
  }
  return Object.assign(load, { redraw: () => last && render(JSON.parse(last)) });
}

// A hidden tab lets go of its stream, since a browser allows only six connections to one server.
export function listen(onEvent, onState) {
  let source;
  const connect = () => {
    source?.close();
    if (document.hidden) return;
    source = new EventSource(`/api/events?${query({ token })}`);
    source.addEventListener("ready", () => onState("Live"));
    source.addEventListener("error", () => onState("Offline"));
    for (const name of ["ready", "memories", "freshness", "journal", "activity", "code"]) {
      source.addEventListener(name, () => onEvent(name));
    }
  };
  document.addEventListener("visibilitychange", connect);
  connect();
}
