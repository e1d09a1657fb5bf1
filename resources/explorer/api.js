// Calls to the server's JSON API.

import { createNote } from "./dom.js";

/**
 * Returns the JSON body of `endpoint`. An HTTP error is thrown with its status and body. A network
 * error also dispatches `disconnected`, so that the page offers one retry for all of its requests.
 */
export async function fetchJson(endpoint, parameters = {}, signal = undefined) {
  const pairs = Object.entries(parameters).flatMap(([name, values]) => [values].flat().map((value) => [name, value]));
  const query = new URLSearchParams(pairs.filter(([, value]) => value));
  const response = await fetch(`api/${endpoint}?${query}`, { signal }).catch(() => {
    if (!signal?.aborted) dispatchEvent(new Event("disconnected"));
    throw new Error("Not loaded: the server does not answer.");
  });
  const body = await response.json().catch(() => ({ error: response.statusText }));
  signal?.throwIfAborted();
  if (!response.ok) throw Object.assign(new Error(body.error), body, { status: response.status });
  return body;
}

/**
 * Wraps `task(parameters, signal)` so that only its latest call takes effect. An earlier call is
 * aborted, and one that repeats the last parameters is skipped. `region` is aria-busy meanwhile.
 */
export function keepLatest(region, task, onError = (error) => region.replaceChildren(createNote(error.message))) {
  let controller, lastParameters;
  return async (parameters) => {
    if (JSON.stringify(parameters) === lastParameters) return;
    lastParameters = JSON.stringify(parameters);
    controller?.abort();
    const { signal } = (controller = new AbortController());
    region.ariaBusy = "true";
    try {
      await task(parameters, signal);
    } catch (error) {
      if (signal.aborted) return;
      lastParameters = undefined;
      onError(error, parameters);
    }
    if (!signal.aborted) region.ariaBusy = "false";
  };
}
