/**
 * Follows one table's changes. It reads /events with fetch, since an EventSource can neither send
 * a key in a header nor tell why it was refused.
 */

import { send } from "./api.js";
import { pause, visible } from "./timing.js";
import { parseExactly } from "./values.js";

const EVENTS_A_SECOND = 5000;
const RETRY_MILLIS = 2000;

class TooBusy extends Error {}

/**
 * Calls `onEvent` for each event, and `onDown(state, cause)` again and again while there is no
 * stream, until `signal` aborts.
 */
export async function follow(table, signal, onEvent, onDown) {
  const place = { id: "" };
  while (!signal.aborted) {
    await visible();
    // A browser has only six connections for all of its tabs.
    const hidden = new AbortController();
    const stop = AbortSignal.any([signal, hidden.signal]);
    document.addEventListener("visibilitychange", () => hidden.abort(), { signal: stop });
    const failure = await read(table, place, stop, onEvent).catch((thrown) => thrown);
    if (stop.aborted) continue;
    hidden.abort();
    const refused = failure instanceof TooBusy || (failure?.status >= 400 && failure.status < 500);
    if (refused) place.id = "";
    onDown(refused ? "polling" : "reconnecting", refused ? failure : undefined);
    await pause(RETRY_MILLIS);
  }
}

async function read(table, place, signal, onEvent) {
  const query = new URLSearchParams({ datasource: table.datasource, tables: table.name });
  const headers = place.id ? { "Last-Event-ID": place.id } : {};
  const response = await send(`events?${query}`, { headers, signal });
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  const count = rateLimit();
  let rest = "";
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    const frames = (rest + chunk.value).split("\n\n");
    rest = frames.pop();
    count(frames.length);
    for (const lines of frames.map((frame) => frame.split("\n"))) {
      const field = (name) => lines.find((line) => line.startsWith(name))?.slice(name.length);
      const data = field("data: ");
      if (data) onEvent(parseExactly(data));
      place.id = field("id: ") ?? place.id;
    }
  }
}

/** A page that fell behind would keep the gateway reading old history for it. */
function rateLimit() {
  let second = 0;
  let events = 0;
  return (more) => {
    const now = Math.floor(performance.now() / 1000);
    events = (now === second ? events : 0) + more;
    second = now;
    if (events > EVENTS_A_SECOND) throw new TooBusy("Too many changes to show one by one");
  };
}
