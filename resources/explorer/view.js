// The view state is stored in the URL, so that it can be shared and the back button works.

const MAX_POINT_COUNT = 1000; // the server's limit
const DEFAULTS = { space: "", key: "", compare: "", lang: "", kind: "", method: "pca", dimensions: "2", n: "300" };

export function getCurrentView() {
  const query = new URLSearchParams(location.search);
  return Object.fromEntries(Object.entries(DEFAULTS).map(([name, value]) => [name, query.get(name) ?? value]));
}

/** Returns the nearest valid value for each setting of `view` that the page or `space` does not offer. */
export function findCorrections(view, space) {
  const valid = { space: view.space && space.name, lang: space.languages.includes(view.lang) ? view.lang : "" };
  for (const name of ["kind", "method", "dimensions"]) {
    const isOffered = [...document.getElementsByName(name)].some(({ value }) => value === view[name]);
    if (!isOffered) valid[name] = DEFAULTS[name];
  }
  valid.n = String(Math.min(Math.max(Math.round(view.n) || DEFAULTS.n, 1), MAX_POINT_COUNT));
  return Object.entries(valid).filter(([name, value]) => value !== view[name]);
}

/** Returns the URL of the current view with `changes` applied. */
export function buildUrl(changes) {
  const settings = Object.entries({ ...getCurrentView(), ...changes });
  const query = new URLSearchParams(settings.filter(([name, value]) => value !== DEFAULTS[name]));
  return `?${query}`.replaceAll("%3A", ":");
}

function visitUrl(url) {
  if (url !== location.search) history.pushState(null, "", url);
  dispatchEvent(new PopStateEvent("popstate"));
}

export const navigate = (changes) => visitUrl(buildUrl(changes));

/** Applies `changes` to the URL without adding a history entry. */
export function replaceView(changes) {
  history.replaceState(null, "", buildUrl(changes) + location.hash);
  // Links encode the whole view, so those that remain on the page must follow it.
  for (const link of document.querySelectorAll("a[data-setting]")) {
    link.setAttribute("href", buildUrl({ [link.dataset.setting]: link.dataset.value }));
  }
}

/** Returns the attributes of a link that sets `setting` to `value`. */
export const getLinkAttributes = (setting, value) =>
  ({ href: buildUrl({ [setting]: value }), "data-setting": setting, "data-value": value });

/** Calls `onChange` whenever the view changes. Links to other views are followed without a reload. */
export function watchView(onChange) {
  addEventListener("popstate", onChange);
  addEventListener("click", (event) => {
    const link = event.target.closest('a[href^="?"]');
    if (!link || event.metaKey || event.ctrlKey || event.shiftKey) return;
    event.preventDefault();
    // The second click of a double-click would hit a link of the next view.
    if (event.detail < 2) visitUrl(link.getAttribute("href"));
  });
}
