// A search box that autocompletes keys.

import { fetchJson, keepLatest } from "./api.js";
import { html, setChildren } from "./dom.js";
import { BROWSER_LANGUAGES, describeItem, getLanguageName, getNameAttributes, createMarker } from "./languages.js";
import { getCurrentView } from "./view.js";

const VISIBLE_HOMOGRAPH_COUNT = 2;

const getSearchParameters = (q) => ({ space: getCurrentView().space, q, prefer: BROWSER_LANGUAGES.slice(0, 20) });

/** Returns the likeliest key for `text`; `text` itself if it has a prefix, is unknown, or the request fails. */
export async function identifyText(text) {
  if (!text || /^[a-z-]+:/.test(text)) return text;
  const response = await fetchJson("identify", { ...getSearchParameters(text), n: 1 }).catch(() => null);
  return response?.results[0]?.key ?? text;
}

/** Connects the combobox `input`, which calls `onSelect` with the key of a suggestion, or the typed text. */
export function initSearchBox(input, onSelect) {
  const list = input.nextElementSibling;
  let [matches, activeIndex] = [[], -1];

  function createOption(match, index) {
    const onclick = ({ target }) => selectKey(target.dataset.homograph ?? match.key);
    const name = html.bdi({ class: "name", ...getNameAttributes(match) }, match.name);
    const hint = html.small(describeItem(match), renderHomographs(match.homographs));
    return html.li({ id: `${list.id}-${index}`, role: "option", onclick }, createMarker(match), name, hint);
  }

  function showMatches(results) {
    matches = results;
    setChildren(list, matches.map(createOption)).hidden = !matches.length;
    input.ariaExpanded = String(!list.hidden);
    activateOption(-1);
  }

  function activateOption(index) {
    activeIndex = index;
    [...list.children].forEach((row, i) => (row.ariaSelected = String(i === activeIndex)));
    input.setAttribute("aria-activedescendant", list.children[activeIndex]?.id ?? "");
  }

  const loadSuggestions = keepLatest(list, async (query, signal) => {
    activateOption(-1); // the displayed rows belong to an earlier input
    showMatches(query.q ? (await fetchJson("search", query, signal)).results : []);
  }, () => showMatches([]));
  const closeList = () => loadSuggestions({});

  function selectKey(key) {
    closeList();
    input.value = "";
    if (key) onSelect(key);
  }

  input.addEventListener("input", () => loadSuggestions(getSearchParameters(input.value.trim())));
  input.addEventListener("blur", closeList);
  list.addEventListener("mousedown", (event) => event.preventDefault()); // keeps the focus
  input.addEventListener("keydown", (event) => {
    if (event.isComposing) return; // the input method editor (IME) handles these keys
    const count = matches.length;
    if (event.key === "ArrowDown" && count) activateOption((activeIndex + 1) % count);
    else if (event.key === "ArrowUp" && count) activateOption((Math.max(activeIndex, 0) + count - 1) % count);
    else if (event.key === "Escape") closeList();
    else if (event.key === "Enter") selectKey(matches[activeIndex]?.key ?? input.value.trim());
    else return;
    event.preventDefault();
  });
}

/** Renders the other languages of a spelling as clickable chips. */
function renderHomographs(homographs) {
  const chips = homographs.map(({ key, language }) =>
    html.span({ class: "chip", "data-homograph": key }, getLanguageName(language)));
  const hiddenCount = chips.splice(VISIBLE_HOMOGRAPH_COUNT).length;
  return [chips, hiddenCount && html.span(`+${hiddenCount}`)];
}
