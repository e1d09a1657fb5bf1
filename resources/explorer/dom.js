// DOM helpers. Strings become only text nodes or attribute values, never markup, which prevents XSS.

export const getById = (id) => document.getElementById(id);

/** Sets attributes of `element`, and returns it. A function, such as `onclick`, becomes a listener. */
export function setAttributes(element, attributes) {
  for (const [name, value] of Object.entries(attributes)) {
    // The content security policy blocks the attribute `style`, but not the property.
    if (name === "style" || typeof value === "function") element[name] = value;
    else element.setAttribute(name, value);
  }
  return element;
}

/** Replaces the children of `parent`, and returns it. Arrays are flattened, and falsy values skipped. */
export function setChildren(parent, ...children) {
  parent.replaceChildren(...children.flat(Infinity).filter(Boolean));
  return parent;
}

/** `html.p({ class: "note" }, "text")` creates an element; the attributes are optional. So does `svg.path()`. */
export const [html, svg] = ["1999/xhtml", "2000/svg"].map((namespace) => new Proxy({}, {
  get: (_, tag) => (...children) => {
    const attributes = children[0]?.constructor === Object ? children.shift() : {};
    return setChildren(setAttributes(document.createElementNS(`http://www.w3.org/${namespace}`, tag), attributes), children);
  },
}));

export const createNote = (...content) => html.p({ class: "note" }, content);
export const createDetails = (summary, content) => html.details(html.summary(summary), content);
export const formatPercent = (share) => `${Math.round(100 * share)}%`;

/** Replaces the children of `parent`. Focus moves to the new link with the same target, else to `parent`. */
export function replaceKeepingFocus(parent, ...children) {
  const focused = parent.querySelector(":focus");
  const links = [...setChildren(parent, children).querySelectorAll("a")];
  if (focused) (links.find((link) => link.dataset.value === focused.dataset.value) ?? parent).focus({ preventScroll: true });
}
