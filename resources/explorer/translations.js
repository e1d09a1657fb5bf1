// Translations into the user's languages, which persist in localStorage.

import { fetchJson, keepLatest } from "./api.js";
import { formatPercent, getById, html, setAttributes, setChildren } from "./dom.js";
import { BROWSER_LANGUAGES, getLanguageName, space } from "./languages.js";
import { createKeyLink, joinLinks } from "./panel.js";

const MAJOR_LANGUAGES = ["en", "es", "zh", "fr", "de", "ru", "ja", "pt", "ar", "hi"];
const DEFAULT_LANGUAGE_COUNT = 6;
const MIN_SCORE_RATIO = 0.5; // relative to the best score, for an additional translation to be shown
const STORAGE_KEY = "translation languages";

const [section, menu] = [getById("translations"), getById("add-language")];
let view;

/** Returns the saved languages, or else the browser's, then major ones, then the space's largest. */
function getSelectedLanguages() {
  const filterAvailable = (codes) => [...new Set(codes)].filter((code) => space.languages.includes(code));
  const saved = localStorage.getItem(STORAGE_KEY);
  const available = filterAvailable(saved?.split(","));
  if (available.length || saved === "") return available;
  return filterAvailable([...BROWSER_LANGUAGES, ...MAJOR_LANGUAGES, ...space.languages]).slice(0, DEFAULT_LANGUAGE_COUNT);
}

function selectLanguages(languages) {
  localStorage.setItem(STORAGE_KEY, languages);
  showTranslations(view);
}

function createTermLink(term) {
  const title = `${formatPercent(term.score)} likely; ${term.guess ? "a guess" : "a source states it"}`;
  return setAttributes(createKeyLink(term), { class: term.guess ? "name guess" : "name", title });
}

function createRow(language) {
  const [name, selected] = [getLanguageName(language), getSelectedLanguages()];
  const onclick = () => selectLanguages(selected.filter((code) => code !== language));
  const button = selected.includes(language) ? html.button({ "aria-label": `Remove ${name}`, onclick }, "×") : html.span();
  return [html.dt(name), html.dd({ class: "name" }, "…"), button];
}

function showError(error) {
  for (const cell of section.querySelectorAll("dd")) if (cell.textContent === "…") cell.textContent = error.message;
}

// A language's first translation loads its dictionary. With sequential requests, each result shows
// on arrival, and the remaining requests are never sent if the user navigates away.
const loadTranslations = keepLatest(section, async ({ languages, ...query }, signal) => {
  const rows = languages.map(createRow);
  setChildren(section.querySelector("dl"), rows);
  for (const [index, to] of languages.entries()) {
    const { results } = await fetchJson("translate", { ...query, to, n: 3 }, signal);
    const terms = results.filter((term) => term.score >= MIN_SCORE_RATIO * results[0].score);
    setChildren(rows[index][1], terms.length ? joinLinks(terms, createTermLink) : "nothing likely");
  }
}, showError);

/** Translates the view's key into the selected languages and the filter's, except a term's own. */
export function showTranslations(newView) {
  const { key, lang } = (view = newView);
  const languages = [...new Set([lang, ...getSelectedLanguages()])].filter((code) => code && !key.startsWith(`${code}:`));
  loadTranslations({ space: space.name, key, languages });
}

menu.addEventListener("change", () => {
  selectLanguages([...getSelectedLanguages(), menu.value]);
  menu.value = "";
});
