// The detail panel for one key: its entry, senses and neighbours, and its comparison with a second key.

import { fetchJson, keepLatest } from "./api.js";
import { createDetails, createNote, formatPercent, getById, html, setChildren } from "./dom.js";
import { createMarker, describeItem, getColourAttributes, getLanguageName, getNameAttributes, getVerdict } from "./languages.js";
import { getLinkAttributes, navigate, replaceView } from "./view.js";

const VISIBLE_SENSE_COUNT = 4;
const VISIBLE_HOMOGRAPH_COUNT = 3;
const LONG_NAME_LENGTH = 32;
const LONG_GLOSS_LENGTH = 110; // about two lines
const ORIGIN_NAMES = { pretrained: "pretrained vectors", text: "training on text", graph: "the graph" };
const LIST_FORMAT = new Intl.ListFormat("en");

const [entrySection, senseSection, nameSection, neighbourSection] = ["entry", "senses", "names", "neighbours"].map(getById);
const comparisonSection = getById("comparison");
const main = document.querySelector("main");

export function createKeyLink(item, text = item.name, setting = "key") {
  const attributes = { ...getLinkAttributes(setting, item.key), "data-key": item.key, class: "name", title: item.key };
  return html.a({ ...attributes, ...(text.endsWith(item.name) && getNameAttributes(item)) }, text);
}

/** Returns `createLink` of each of `items`, with `separator` between them. */
export const joinLinks = (items, createLink = createKeyLink, separator = ", ") =>
  items.flatMap((item) => [separator, createLink(item)]).slice(1);

const createExternalLink = (url, text) =>
  url && html.a({ class: "external", href: url, target: "_blank", rel: "noreferrer", title: url }, text);

const createHeading = (text, attributes = {}) =>
  html.h1({ class: text.length > LONG_NAME_LENGTH ? "long" : "" }, html.bdi(attributes, text));

/** Renders the other keys of an entry's row by language, collapsed. A title and an equal term are listed once. */
function renderOtherNames({ key, names }) {
  const others = names
    .filter((item) => item.key !== key)
    .map((item) => (item.language ? item : { ...item, name: item.key }));
  const unique = [...Map.groupBy(others, ({ language, name }) => `${language}:${name}`).values()].map(([first]) => first);
  const rows = [...Map.groupBy(unique, (item) => item.language)].map(([code, items]) =>
    [html.dt(getLanguageName(code) || "Ids"), html.dd({ class: "name" }, joinLinks(items))]);
  return rows.length && createDetails(`Other names of this vector (${unique.length})`, html.dl(rows));
}

/** Renders what disambiguates a sense: its definition, else its nearest words, else its parents. */
function renderGloss({ definition, parents = [], near = [] }) {
  const text = definition || (near.length ? `near ${near.join(", ")}` : parents.join(", "));
  const attributes = { class: "gloss", dir: "auto" };
  if (text.length <= LONG_GLOSS_LENGTH) return text && html.p(attributes, text);
  return html.details(attributes, html.summary(text)); // clamped until it is opened
}

function getHint(item) {
  if (!item.language) return item.also.join(", ") || "concept";
  return item.kind === "term" ? getLanguageName(item.language) : describeItem(item);
}

function renderScoredItem(item, scoreText) {
  const bar = html.i({ class: "bar", ...getColourAttributes(item.language) });
  bar.style.setProperty("--share", `${100 * Math.max(item.score, 0)}%`);
  const name = [createMarker(item), createKeyLink(item), html.small({ class: "name" }, getHint(item))];
  const score = html.data({ value: item.score }, scoreText);
  const row = html.div({ class: "row" }, name, createExternalLink(item.url, "↗"), bar, score);
  return html.li({ class: "scored", "data-key": item.key }, row, renderGloss(item));
}

function renderSenses(senses) {
  const rows = senses.map((sense) => renderScoredItem(sense, sense.score < 0.01 ? "<1%" : formatPercent(sense.score)));
  const rest = rows.splice(VISIBLE_SENSE_COUNT);
  return [html.h2("Senses"), html.div(html.ol(rows), rest.length && createDetails(`${rest.length} more`, html.ol(rest)))];
}

function renderSuggestions({ suggestions = [] }, setting) {
  const links = joinLinks(suggestions, (item) => createKeyLink(item, item.key, setting));
  return links.length && createNote("Did you mean ", links, "?");
}

/** Renders the look-up step that resolved the key, unless it matched exactly. */
const renderStep = ({ step, parts }) =>
  step !== "exact" && createNote(`Found by ${step}: `, joinLinks(parts, (part) => createKeyLink(part, part.key), " + "));

/** Renders the other languages that have this spelling, the less probable ones collapsed. */
function renderHomographs(items) {
  const createLinks = (subset) => joinLinks(subset, (item) => createKeyLink(item, getLanguageName(item.language)));
  const rest = items.slice(VISIBLE_HOMOGRAPH_COUNT);
  const more = rest.length && createDetails(`+${rest.length}`, html.span(createLinks(rest)));
  return html.div({ class: "note homographs" }, "Also in ", createLinks(items.slice(0, VISIBLE_HOMOGRAPH_COUNT)), more);
}

function showEntry(entry) {
  const site = entry.url?.includes(".wikipedia.org/") ? "Wikipedia" : "Wikidata";
  const description = [createMarker(entry), html.span(describeItem(entry))];
  document.title = `${entry.name} · kgembed`;
  setChildren(
    entrySection,
    createHeading(entry.name, getNameAttributes(entry)),
    html.p({ class: "metadata" }, description, html.code(entry.key), createExternalLink(entry.url, `${site} ↗`)),
    [renderStep(entry), renderGloss(entry), entry.homographs.length && renderHomographs(entry.homographs)],
    entry.kind === "term" && createNote(`${getLanguageName(entry.language)}: ${getVerdict(entry.language).toLowerCase()}`),
  );
  setChildren(senseSection, entry.senses.length && renderSenses(entry.senses));
  setChildren(nameSection, renderOtherNames(entry));
}

function showNotFound(error, { key }) {
  document.title = "kgembed";
  main.classList.add("not-found");
  setChildren(entrySection, createHeading(key), createNote(error.message), renderSuggestions(error, "key"));
  getById("search").value ||= key; // so that it can be corrected
}

export const loadEntry = keepLatest(entrySection, async (query, signal) => {
  main.classList.remove("not-found");
  setChildren(entrySection, createHeading(query.key.replace(/^(?!w[dn]:|https?:)[a-z-]+:/, "")), createNote("Loading…"));
  for (const section of [senseSection, nameSection]) section.replaceChildren();
  showEntry(await fetchJson("entry", query, signal));
}, showNotFound);

export const loadNeighbours = keepLatest(neighbourSection, async (query, signal) => {
  neighbourSection.replaceChildren();
  const { results } = await fetchJson("similar", query, signal);
  const list = html.ol(results.map((item) => renderScoredItem(item, item.score.toFixed(2))));
  setChildren(neighbourSection, html.h2("Neighbours"), results.length ? list : createNote("Nothing matches these filters."));
});

const clearButton = html.button({ "aria-label": "Stop comparing", onclick: () => navigate({ compare: "" }) }, "×");
const renderComparisonHeader = (...content) => html.p({ class: "cosine" }, content, clearButton);

function renderComparison({ a, b, cosine, vectors, shared_senses: senses, statements }) {
  const renderName = (item) => [createKeyLink(item), ` (${describeItem(item)})`];
  const caption = html.span("cosine of ", renderName(a), " and ", renderName(b));
  const evidence = [
    ...statements.map(({ subject, relation, object, source }) => [`${subject} –${relation}→ ${object}`, source]),
    ...vectors.map(({ key, origins, sources }) =>
      [`${key} is from ${LIST_FORMAT.format(origins.map((origin) => ORIGIN_NAMES[origin]))}`, sources.join(", ")]),
  ].map(([text, files]) => createNote(text, " ", html.code(files)));
  return [
    renderComparisonHeader(html.data({ value: cosine }, cosine.toFixed(2)), caption),
    renderStep(b),
    senses.length && createNote("Both can mean ", joinLinks(senses)),
    createDetails(statements.length ? "A source joins them" : "No stated pair or shared sense joins them", evidence),
  ];
}

function showComparisonError(error, { b }) {
  setChildren(comparisonSection, renderComparisonHeader(html.span(error.message)), renderSuggestions(error, "compare"));
  if (error.key !== b) return;
  getById("compare").value ||= b;
  replaceView({ compare: "" }); // an unknown key does not carry over to the next view
}

export const loadComparison = keepLatest(comparisonSection, async (query, signal) => {
  comparisonSection.replaceChildren();
  if (query.b) setChildren(comparisonSection, renderComparison(await fetchJson("explain", query, signal)));
}, showComparisonError);
