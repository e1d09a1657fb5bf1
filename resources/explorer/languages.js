// The languages of the space on display: their names, menus, colours and alignment precision.

import { formatPercent, getById, html, setChildren } from "./dom.js";

const LARGEST_COUNT = 10; // the languages that lead a menu
const HUE_COUNT = 8; // as many as can be told apart at one lightness
const VERDICTS = [[1 / 3, "Well aligned"], [1 / 6, "Fairly aligned"], [0, "Roughly aligned"]];
const formatCount = new Intl.NumberFormat("en").format;
export let space; // the one on display

/** The browser's languages as Wikipedia codes, the preferred one first. */
export const BROWSER_LANGUAGES =
  [...new Set(navigator.languages.map((tag) => tag.split("-")[0].replace(/^nb$/, "no")))];

const getLanguageDetails = (code) => space.language_details[code];
export const getLanguageName = (code) => getLanguageDetails(code)?.name ?? code;
const compareLanguageNames = (a, b) => getLanguageName(a).localeCompare(getLanguageName(b), "en");

/** Selects `newSpace`. Each menu lists its placeholder, the largest languages, then the others by name. */
export function setSpace(newSpace) {
  space = newSpace;
  const createOptions = (codes) => codes.map((code) => new Option(getLanguageName(code), code));
  const others = space.languages.slice(LARGEST_COUNT).sort(compareLanguageNames);
  for (const menu of document.querySelectorAll("select.languages")) {
    const group = others.length && html.optgroup({ label: "Others, A to Z" }, createOptions(others));
    setChildren(menu, menu.options[0], createOptions(space.languages.slice(0, LARGEST_COUNT)), group);
  }
  // The default language leads the table, followed by those that were checked.
  const getRank = (code) => (code === space.default_language ? 0 : getLanguageDetails(code).checks.length ? 1 : 2);
  const codes = space.languages.toSorted((a, b) => getRank(a) - getRank(b) || compareLanguageNames(a, b));
  setChildren(getById("self-checks").querySelector("tbody"), codes.map(renderRow));
}

/** Returns the attributes of an element that holds the name of an item. `lang` selects fonts and voices. */
export const getNameAttributes = ({ language }) =>
  ({ lang: getLanguageDetails(language || space.default_language)?.tag ?? "", dir: "auto" });

/** Returns a description such as "German term". */
export const describeItem = ({ language, kind }) =>
  language ? `${getLanguageName(language)} ${kind === "term" ? "term" : "article"}` : "Concept";

/** Returns the attributes that colour an element by the size rank of the language `code`, on any map. */
export function getColourAttributes(code) {
  const rank = space.languages.indexOf(code);
  const tier = Math.min(Math.floor(rank / HUE_COUNT), 2);
  // Steps of the golden angle keep hues of similar rank apart.
  return rank < 0 ? {} : { "data-tier": tier, style: `--hue: ${(255 + 137.5 * rank) % 360}` };
}

export const createMarker = ({ language, kind }) => html.i({ class: `mark ${kind}`, ...getColourAttributes(language) });

/** Returns the quality of the language `code` in words. Of several models, the weakest decides. */
export function getVerdict(code) {
  const precisions = getLanguageDetails(code)?.checks.map((check) => check.precision_at_1) ?? [];
  if (precisions.length) return VERDICTS.find(([threshold]) => Math.min(...precisions) >= threshold)[1];
  return code === space.default_language ? "The reference language" : "Unchecked, from dictionaries and links";
}

/** A model is named `de (FILE)` if it is an init, and by its language if it was trained on a text. */
function renderCheck({ model, held_out: pairCount, precision_at_1: first, precision_at_10: topTen }) {
  const source = model.match(/\((.+)\)/)?.[1] ?? "the trained text";
  const text = `Words of ${source}: ${formatPercent(first)} first, ${formatPercent(topTen)} in ten`;
  return html.small({ class: "check", title: `${formatCount(pairCount)} pairs held out` }, text);
}

function renderRow(code) {
  const { name, terms, titles, checks } = getLanguageDetails(code);
  const verdict = [getVerdict(code), checks.map(renderCheck)];
  const cells = [[name, " ", html.small(code)], formatCount(terms), formatCount(titles), verdict];
  return html.tr(cells.map((content) => html.td(content)));
}
