// Draws a neighbourhood as points with labels, and the legend of their colours and shapes.

import { Camera, attachGestures } from "./camera.js";
import { getById, html, replaceKeepingFocus, setAttributes, setChildren, svg } from "./dom.js";
import { measureLabel, layOutLabels, hitTest } from "./labels.js";
import { createMarker, describeItem, getColourAttributes, getLanguageName, getNameAttributes } from "./languages.js";
import { buildUrl, getLinkAttributes, navigate } from "./view.js";

const SHAPES = { term: "M1 0A1 1 0 1 1-1 0 1 1 0 1 1 1 0", entity: "M0-1.3 1.3 0 0 1.3-1.3 0Z" };
const EDGE_COUNT = 10; // lines to the true nearest neighbours, which a projection may draw far away
const VISIBLE_LANGUAGE_COUNT = 8;
const TRANSITION_MS = matchMedia("(prefers-reduced-motion: reduce)").matches ? 0 : 450;

export class NeighbourhoodMap {
  #nodes = [];
  #boxes = new Map();
  #shownAt = 0;
  #frameRequest;

  constructor(root, tooltip) {
    Object.assign(this, { root, tooltip, camera: new Camera(root, () => this.#scheduleDraw()) });
    attachGestures(this);
    new ResizeObserver(() => this.#scheduleDraw()).observe(root);
    root.addEventListener("pointermove", (event) => {
      if (event.buttons) return;
      const node = this.#findNodeAt(event);
      root.classList.toggle("pointing", Boolean(node));
      this.highlight(node?.point.key);
    });
  }

  get is3d() {
    return this.#nodes[0]?.point.position.length === 3;
  }

  /** Zooms by `factor` about `pointer`; without one, about the query key if that is in view. */
  zoom(factor, pointer) {
    if (!this.#nodes.length) return;
    const [key] = this.#projectNodes();
    const middle = { x: this.root.clientWidth / 2, y: this.root.clientHeight / 2 };
    const centre = pointer ? this.#toLocalPoint(pointer) : this.#isInView(key) ? key : middle;
    this.camera.zoom(factor, centre.x - key.x, centre.y - key.y);
  }

  /** Markers overlap, so the click target is chosen by distance and not by z-order. */
  handleClick(pointer) {
    const key = this.#findNodeAt(pointer)?.point.key;
    if (key && (pointer.ctrlKey || pointer.metaKey || pointer.button)) open(buildUrl({ key }), "_blank", "noopener");
    else if (key) navigate({ key });
  }

  /** Shows `points`: the first `pinned` are the query keys, and the rest follow nearest first. */
  show({ points = [], pinned: pinnedCount = 0, method = "" }) {
    this.root.classList.remove("stale"); // first, since a hidden legend cannot take the focus
    this.root.dataset.method = method;
    showLegend(points);
    const previousNodes = new Map(this.#nodes.map((node) => [node.point.key, node]));
    const family = getComputedStyle(this.root).fontFamily;
    this.#nodes = points.map((point, rank) => {
      const { x, y } = previousNodes.get(point.key) ?? {};
      return { ...this.#createNode(point, rank, pinnedCount, family), start: x && { x, y } };
    });
    // A pose that was chosen for other positions may show an empty area of these.
    const minCount = Math.min(EDGE_COUNT, points.length / 2);
    const isPopulated = () => this.#projectNodes().filter(this.#isInView).length >= minCount;
    if (!this.camera.isRestored) this.camera.zoomOutUntil(isPopulated);
    const [edges, groups, links] = ["edge", "group", "link"].map((part) => this.#nodes.map((node) => node[part]));
    replaceKeepingFocus(this.root, edges, groups.reverse(), links); // the tab order is nearest first
    this.tooltip.hidden = true;
    this.#shownAt = performance.now();
    this.#draw();
  }

  /** Highlights the point of `key` and shows its tooltip. A key without a point clears both. */
  highlight(key) {
    const highlighted = this.#nodes.find((node) => node.point.key === key);
    for (const node of this.#nodes) {
      for (const element of [node.group, node.link]) element.classList.toggle("highlighted", node === highlighted);
    }
    const { tooltip, root } = this;
    tooltip.hidden = !highlighted;
    if (!highlighted) return;
    const { point } = highlighted;
    const caption = `${describeItem(point)} · cosine ${point.score.toFixed(2)}`;
    setChildren(tooltip, html.b(getNameAttributes(point), point.name), html.small(caption));
    const { x, y } = highlighted;
    tooltip.style = `--x: ${x}px; --y: ${y}px; --map-width: ${root.clientWidth}px; --map-height: ${root.clientHeight}px`;
  }

  #toLocalPoint({ x, y }) {
    const box = this.root.getBoundingClientRect();
    return { x: x - box.x, y: y - box.y };
  }

  #findNodeAt(pointer) {
    return hitTest(this.#toLocalPoint(pointer), this.#nodes, this.#boxes);
  }

  #isInView = ({ x, y }) => x >= 0 && x <= this.root.clientWidth && y >= 0 && y <= this.root.clientHeight;

  #projectNodes() {
    const positions = this.#nodes.map((node) => node.point.position);
    return positions.length ? positions.map(this.camera.createProjection(positions[0])) : [];
  }

  #createNode(point, rank, pinnedCount, family) {
    const [pinned, isNear] = [rank < pinnedCount, rank < pinnedCount + EDGE_COUNT];
    const [size, fontSize, weight] = pinned ? [7, 18, 700] : isNear ? [4.6, 13.5, 600] : [3.1, 12, 400];
    const label = measureLabel(point.name, fontSize, weight, family);
    const shape = svg.path({ d: SHAPES[point.kind] });
    const text = svg.text({ lang: getNameAttributes(point).lang, style: `font: ${label.font}` }, label.text);
    const getAttributes = (kind) =>
      ({ class: pinned ? `${kind} pinned` : kind, "data-key": point.key, ...getColourAttributes(point.language) });
    const group = svg.g(getAttributes("point"), shape);
    const title = { "aria-label": `${point.name}, ${describeItem(point)}` };
    const link = svg.a({ ...getAttributes("label"), ...getLinkAttributes("key", point.key), ...title }, text);
    const edge = rank && isNear ? svg.line({ class: pinned ? "edge compared" : "edge" }) : null;
    return { point, pinned, isNear, size, label, group, shape, link, text, edge };
  }

  #scheduleDraw() {
    this.tooltip.hidden = true;
    cancelAnimationFrame(this.#frameRequest);
    this.#frameRequest = requestAnimationFrame(() => this.#draw());
  }

  #draw() {
    const remaining = TRANSITION_MS && Math.max(0, 1 - (performance.now() - this.#shownAt) / TRANSITION_MS) ** 3;
    for (const [index, end] of this.#projectNodes().entries()) {
      const node = this.#nodes[index];
      const start = node.start || end;
      node.x = end.x + (start.x - end.x) * remaining;
      node.y = end.y + (start.y - end.y) * remaining;
      node.radius = node.size * end.scale ** 2;
      node.opacity = node.pinned ? 1 : Math.min(1, end.scale ** 3);
      node.opacity *= node.start ? 1 : 1 - remaining;
    }
    const required = this.#nodes.filter((node) => node.isNear || node.link === document.activeElement);
    const { clientWidth: width, clientHeight: height } = this.root;
    this.#boxes = layOutLabels(this.#nodes, required.filter(this.#isInView), width, height);
    for (const node of this.#nodes) this.#drawNode(node, this.#boxes.get(node));
    if (remaining) this.#scheduleDraw();
  }

  #drawNode({ x, y, radius, opacity, group, shape, link, text, edge }, box) {
    const centre = this.#nodes[0];
    group.setAttribute("fill-opacity", opacity * (box ? 1 : 0.4));
    shape.setAttribute("transform", `translate(${x} ${y}) scale(${radius})`);
    if (!box && link === document.activeElement) this.root.focus();
    setAttributes(link, { display: box ? "inline" : "none", "fill-opacity": opacity });
    if (box) text.setAttribute("transform", `translate(${box.x} ${box.y + box.height / 2})`);
    if (edge) setAttributes(edge, { x1: centre.x, y1: centre.y, x2: x, y2: y });
  }
}

/** Lists the first `maxCount` languages of `points` by frequency, as filter links, and a button that lists all. */
function showLegend(points, maxCount = VISIBLE_LANGUAGE_COUNT) {
  const groups = [...Map.groupBy(points, (point) => point.language)].filter(([code]) => code);
  const entries = groups.sort(([, a], [, b]) => b.length - a.length).slice(0, maxCount).map(([language, { length }]) =>
    [html.a(getLinkAttributes("lang", language), createMarker({ language, kind: "term" }), getLanguageName(language)), length]);
  const onclick = () => showLegend(points, Infinity);
  if (groups.length > maxCount) entries.push(html.button({ class: "chip", onclick }, `${groups.length - maxCount} more`));
  if (points.some((point) => point.kind === "entity")) entries.push([createMarker({ kind: "entity" }), "Entity"]);
  replaceKeepingFocus(getById("legend"), entries.map((content) => html.li(content)));
}
