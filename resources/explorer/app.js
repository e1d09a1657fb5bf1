// Entry point: the URL encodes a view, and each component fetches its own data for that view.

import { fetchJson, keepLatest } from "./api.js";
import { ZOOM_STEP } from "./camera.js";
import { getById, html } from "./dom.js";
import { setSpace } from "./languages.js";
import { updateLinks } from "./linker.js";
import { NeighbourhoodMap } from "./map.js";
import { loadComparison, loadEntry, loadNeighbours } from "./panel.js";
import { identifyText, initSearchBox } from "./search.js";
import { showTranslations } from "./translations.js";
import { findCorrections, replaceView, getCurrentView, navigate, watchView } from "./view.js";

const NEIGHBOUR_COUNT = 30;
const PENDING_MESSAGES = {
  tsne: "Showing PCA while t-SNE runs…",
  umap: "Showing PCA while UMAP runs. The first time, it has to compile…",
};

const createRetryButton = () => html.button({ onclick: () => (displayed.space ? showView() : location.reload()) }, "Retry");
let displayed = {}; // the space and the settings of the last view

addEventListener("disconnected", () => {
  getById("notice").replaceChildren("The server does not answer. Is kgembed explore running?", createRetryButton());
});
const { spaces } = await fetchJson("spaces");
const map = new NeighbourhoodMap(getById("map"), getById("tooltip"));
const status = getById("status");

function showMapError(error) {
  const hasPca = !map.root.classList.contains("stale");
  if (!hasPca) map.show({});
  // The panel or the notice reports any other error.
  if (error.status >= 500) status.replaceChildren(`${hasPca ? "Showing PCA: " : ""}${error.message}`, createRetryButton());
}

const loadMap = keepLatest(getById("stage"), async (query, signal) => {
  map.root.classList.add("stale");
  status.replaceChildren();
  // PCA returns immediately, and keeps the page usable while a slower projection runs.
  for (const method of new Set(["pca", query.method])) {
    map.show(await fetchJson("map", { ...query, method }, signal));
    status.textContent = method === query.method ? "" : PENDING_MESSAGES[query.method];
  }
}, showMapError);

/** Returns the view's space. Invalid settings in the URL are corrected, with a notice. */
function correctView() {
  const view = getCurrentView();
  const space = spaces.find(({ name }) => name === view.space) ?? spaces[0];
  const corrections = findCorrections(view, space);
  const describe = ([name, value]) => `${name}=“${view[name]}” is not available, so this shows ${value || "all"}.`;
  getById("notice").textContent = corrections.map(describe).join(" ");
  if (corrections.length) replaceView(Object.fromEntries(corrections));
  return space;
}

function showSettings(view) {
  Object.assign(getById("custom-count"), { value: view.n, text: `${view.n} points` });
  for (const control of document.querySelectorAll("select[name], [type=radio]")) {
    const value = control.name === "space" ? displayed.space.name : view[control.name];
    if (control.type === "radio") control.checked = control.value === value;
    else control.value = value;
  }
}

/** Shows the URL's view. Typed text stays in the URL until it is identified, so a retry or reload repeats that. */
async function showView(event) {
  const [current, typed, query] = [correctView(), getCurrentView(), location.search];
  getById("search").parentElement.ariaBusy = "true";
  const [identified, compare] = await Promise.all([typed.key, typed.compare].map(identifyText));
  if (location.search !== query) return; // a later view has replaced this one
  getById("search").parentElement.ariaBusy = "false";
  replaceView({ key: identified, compare });
  const [previous, view] = [displayed, { ...getCurrentView(), key: identified || current.example }];
  const { space, key, lang, kind } = view;
  displayed = { space: current, key, compare };
  getById("example").hidden = Boolean(identified);
  for (const [input, text] of [[getById("search"), previous.key], [getById("compare"), previous.compare]]) {
    if (input.value === text) input.value = ""; // left there by an error
  }
  if (current !== previous.space) setSpace(current);
  // A changed setting keeps the camera. A new key or history navigation restores it from the URL.
  if (current === previous.space && key === previous.key && !event?.isTrusted) map.camera.save();
  else map.camera.restore();
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
  showSettings(view);
  loadEntry({ space, key });
  loadMap(view);
  loadNeighbours({ space, key, lang, kind, n: NEIGHBOUR_COUNT });
  loadComparison({ space, a: key, b: compare });
  showTranslations(view);
  updateLinks();
}

getById("space").append(...spaces.map(({ name }) => new Option(name)));
getById("space").parentElement.hidden = spaces.length === 1;
initSearchBox(getById("search"), (key) => navigate({ key }));
initSearchBox(getById("compare"), (compare) => navigate({ compare }));
getById("zoom-in").addEventListener("click", () => map.zoom(ZOOM_STEP));
getById("zoom-out").addEventListener("click", () => map.zoom(1 / ZOOM_STEP));
getById("reset").addEventListener("click", () => map.camera.reset());
getById("map").addEventListener("keydown", ({ key }) => key === "Escape" && getById("reset").focus());

addEventListener("click", ({ target }) => target.dataset.opens && getById(target.dataset.opens).showModal());
addEventListener("change", ({ target: { name, value } }) => {
  if (name === "space") navigate({ space: value, lang: "" }); // the other space may lack the language
  else if (name) navigate({ [name]: value });
});
for (const type of ["pointerover", "focusin"]) {
  addEventListener(type, ({ target }) => map.highlight(target.closest("[data-key]")?.dataset.key));
}
addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target.matches("[role=combobox], dialog *")) return;
  event.preventDefault();
  getById("search").focus();
});

watchView(showView);
showView();
