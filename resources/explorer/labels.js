// Label layout: chooses which points get a label, and on which side, so that no labels overlap.

const MAX_LABELS = 140;
const MAX_GRAPHEMES = 30;
const GAP = 4;
const LINE_HEIGHT = 1.4;
const HIT_RADIUS = 10; // pixels from a marker within which a pointer hits it
const PRIORITY_COUNT = 40; // the labels of this many nearest neighbours may cover lower-ranked markers
const GOLDEN_ANGLE = Math.PI * (3 - Math.sqrt(5));
const SPIRAL_OFFSETS = Array.from({ length: 400 }, (_, step) =>
  [Math.cos, Math.sin].map((getComponent) => 8 * Math.sqrt(step) * getComponent(step * GOLDEN_ANGLE)));

const textContext = document.createElement("canvas").getContext("2d");
const segmenter = new Intl.Segmenter();

/** Returns the label for `name`: its text, truncated if necessary, and its size in pixels in this font. */
export function measureLabel(name, size, weight, family) {
  const graphemes = Array.from(segmenter.segment(name), ({ segment }) => segment);
  const text = graphemes.length > MAX_GRAPHEMES ? `${graphemes.slice(0, MAX_GRAPHEMES - 1).join("")}…` : name;
  const font = (textContext.font = `${weight} ${size}px ${family}`);
  return { text, font, width: textContext.measureText(text).width, height: size * LINE_HEIGHT };
}

const hasOverlap = (a, b) =>
  a.x < b.x + b.width + GAP && b.x < a.x + a.width + GAP && a.y < b.y + b.height && b.y < a.y + a.height;

const isCovering = (box, { x, y, radius }) =>
  x + radius > box.x && x - radius < box.x + box.width && y + radius > box.y + 2 && y - radius < box.y + box.height - 2;

const getDistance = (a, b) => Math.hypot(a.x - b.x, a.y - b.y);

function getCandidateBoxes({ x, y, radius, label: { width, height } }) {
  const offset = radius + GAP;
  return [
    [x + offset, y - height / 2],
    [x - offset - width, y - height / 2],
    [x - width / 2, y - radius - height],
    [x - width / 2, y + radius],
    [x + radius, y - height],
    [x + radius, y],
    [x - radius - width, y - height],
    [x - radius - width, y],
  ].map(([left, top]) => ({ x: left, y: top, width, height }));
}

/**
 * Maps each of `nodes` (in descending priority) that has room for its label to a bounding box.
 * A node in `required` that lacks room is moved to the nearest position that has it.
 */
export function layOutLabels(nodes, required, width, height) {
  const isInside = (box) =>
    box.x >= GAP && box.y >= 0 && box.x + box.width <= width - GAP && box.y + box.height <= height;
  const [boxByNode, boxes, labelled] = [new Map(), [], []];

  function findBox(node, marker, tiers) {
    if (boxes.some((box) => isCovering(box, marker))) return; // a label without a visible marker misleads
    // A marker under another labelled marker could not be clicked.
    if (labelled.some((other) => getDistance(marker, other) < other.radius + marker.radius + 1)) return;
    const isFree = (box) => isInside(box) && !boxes.some((other) => hasOverlap(box, other));
    const freeBoxes = getCandidateBoxes(marker).filter(isFree);
    const isHiding = (box, others) => others.some((other) => other !== node && isCovering(box, other));
    return tiers.map((others) => freeBoxes.find((candidate) => !isHiding(candidate, others))).find(Boolean);
  }

  for (const [rank, node] of [...new Set([...required, ...nodes])].entries()) {
    if (boxes.length === MAX_LABELS) break;
    const tiers = rank < PRIORITY_COUNT ? [nodes, nodes.slice(0, PRIORITY_COUNT), labelled] : [nodes];
    for (const [dx, dy] of rank < required.length ? SPIRAL_OFFSETS : [[0, 0]]) {
      const marker = { ...node, x: node.x + dx, y: node.y + dy };
      const box = findBox(node, marker, tiers);
      if (!box) continue;
      boxByNode.set(Object.assign(node, marker), box);
      boxes.push(box);
      labelled.push(node);
      break;
    }
  }
  return boxByNode;
}

/** Returns the node at `pointer`: a labelled marker, else a label, else the nearest marker in range. */
export function hitTest(pointer, nodes, boxes) {
  const nearby = nodes.filter((node) => getDistance(node, pointer) <= HIT_RADIUS);
  nearby.sort((a, b) => getDistance(a, pointer) - getDistance(b, pointer));
  return (
    nearby.find((node) => boxes.has(node) && getDistance(node, pointer) <= node.radius + 2) ??
    [...boxes.keys()].find((node) => isCovering(boxes.get(node), { ...pointer, radius: 0 })) ??
    nearby[0]
  );
}
