// Shows a pasted text with its mentions as links to their entities.

import { fetchJson, keepLatest } from "./api.js";
import { createNote, formatPercent, getById, html, setAttributes } from "./dom.js";
import { getLanguageName, getNameAttributes, space } from "./languages.js";
import { createKeyLink } from "./panel.js";

const MAX_TEXT_LENGTH = 5000; // the server's limit, in code points
const DEBOUNCE_MS = 250;

const [input, menu, output] = ["text", "text-language", "links"].map(getById);

/** Link offsets index `codePoints`. An entity's name follows its mention if the two differ. */
function renderAnnotatedText(codePoints, links, language) {
  const children = links.flatMap(({ start, mention, entity, score }, index) => {
    const title = `${entity.key}, ${formatPercent(score)} likely\n${entity.definition}`.trim();
    const link = setAttributes(createKeyLink({ ...entity, language, name: mention }), { class: "mention", title });
    const name = entity.name !== mention && html.small(getNameAttributes(entity), entity.name);
    return [codePoints.slice(links[index - 1]?.end ?? 0, start).join(""), link, name];
  });
  const tail = codePoints.slice(links.at(-1)?.end ?? 0).join("");
  return html.p({ class: "linked", ...getNameAttributes({ language }) }, children, tail);
}

const loadLinks = keepLatest(output, async (query, signal) => {
  if (!query.text.trim()) return output.replaceChildren();
  await new Promise((resolve) => setTimeout(resolve, DEBOUNCE_MS)); // further typing aborts this call
  const codePoints = Array.from(query.text).slice(0, MAX_TEXT_LENGTH);
  const text = codePoints.join("");
  const { language, links } = await fetchJson("link", { ...query, text }, signal);
  const countText = `${links.length || "no"} link${links.length === 1 ? "" : "s"}`;
  const limit = ` in the first ${MAX_TEXT_LENGTH.toLocaleString("en")} characters`;
  const summary = `Read as ${getLanguageName(language)}: ${countText}${query.text === text ? "" : limit}`;
  output.replaceChildren(createNote(summary), renderAnnotatedText(codePoints, links, language));
});

export const updateLinks = () => loadLinks({ space: space.name, text: input.value, lang: menu.value });

for (const control of [input, menu]) control.addEventListener("input", updateLinks);
