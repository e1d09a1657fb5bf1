// The map's camera, whose pose is stored in the URL fragment, and the gestures that move it.
// Zoom is centred on the query key, so its screen position does not depend on the other points.

// The pan (dx, dy) is in map coordinates, so a URL shows the same area at any window size.
const DEFAULT_POSE = { zoom: 1, dx: 0, dy: 0, yaw: 0.5, pitch: 0.3 };
const [MIN_ZOOM, MAX_ZOOM] = [0.5, 40];
const CAMERA_DISTANCE = 4; // the points lie within 1 of the origin
const MARGIN = 28;
const SAVE_DELAY_MS = 250; // browsers rate-limit history updates
const CLICK_TOLERANCE = 4; // pixels that a pointer may move during a click
const SWIPE_THRESHOLD = 8; // horizontal pixels after which a touch drags the map
const PAN_STEP = 40;
const ARROW_OFFSETS = { ArrowLeft: [1, 0], ArrowRight: [-1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };
export const ZOOM_STEP = 1.4;

export class Camera {
  #pose = { ...DEFAULT_POSE };
  #saveTimer;
  isRestored = false; // whether the pose is still the one that `restore` read

  constructor(viewport, onMove) {
    Object.assign(this, { viewport, onMove });
  }

  /** Restores the pose from the URL, or else the default pose. */
  restore() {
    clearTimeout(this.#saveTimer);
    const saved = new URLSearchParams(location.hash.slice(1));
    for (const [name, value] of Object.entries(DEFAULT_POSE)) {
      const number = Number(saved.get(name) ?? value);
      this.#pose[name] = Number.isFinite(number) ? number : value;
    }
    this.isRestored = true;
    this.onMove();
  }

  reset() {
    this.#move(DEFAULT_POSE);
  }

  /** Zooms out until `isSufficient()`, with the query key at its default position. */
  zoomOutUntil(isSufficient) {
    if (!isSufficient()) this.#move({ dx: 0, dy: 0 });
    while (!isSufficient() && this.#pose.zoom > 1) this.#move({ zoom: Math.max(this.#pose.zoom / 2, 1) });
  }

  /** Pans by (`dx`, `dy`) pixels. */
  pan(dx, dy) {
    const [unitX, unitY] = this.#getUnits();
    this.#move({ dx: this.#pose.dx + dx / unitX, dy: this.#pose.dy + dy / unitY });
  }

  rotate(dx, dy) {
    this.#move({ yaw: this.#pose.yaw + dx / 160, pitch: this.#pose.pitch + dy / 160 });
  }

  /** Zooms by `factor`, keeping the pixel at offset (`dx`, `dy`) from the query key fixed. */
  zoom(factor, dx, dy) {
    const zoom = Math.min(Math.max(this.#pose.zoom * factor, MIN_ZOOM), MAX_ZOOM);
    const shift = 1 - zoom / this.#pose.zoom;
    this.#pose.zoom = zoom;
    this.pan(dx * shift, dy * shift);
  }

  /** Returns a function from a position to its pixel coordinates and scale. The query key is at `anchor`. */
  createProjection(anchor) {
    const [{ zoom, dx, dy }, origin] = [this.#pose, this.#applyPerspective(anchor)];
    const [unitX, unitY] = this.#getUnits();
    return (position) => {
      const { x, y, scale } = this.#applyPerspective(position);
      return {
        x: MARGIN + (1 + dx + origin.x + (x - origin.x) * zoom) * unitX,
        y: MARGIN + (1 + dy + origin.y + (y - origin.y) * zoom) * unitY,
        scale,
      };
    };
  }

  /** Returns the pixels per map unit on each axis. */
  #getUnits() {
    return [this.viewport.clientWidth / 2 - MARGIN, this.viewport.clientHeight / 2 - MARGIN];
  }

  /** Rotates and projects a 3D point. The scale is 1 in the plane of the origin. */
  #applyPerspective([x, y, z]) {
    if (z === undefined) return { x, y, scale: 1 };
    const { yaw, pitch } = this.#pose;
    [x, z] = [x * Math.cos(yaw) + z * Math.sin(yaw), z * Math.cos(yaw) - x * Math.sin(yaw)];
    [y, z] = [y * Math.cos(pitch) + z * Math.sin(pitch), z * Math.cos(pitch) - y * Math.sin(pitch)];
    const scale = CAMERA_DISTANCE / (CAMERA_DISTANCE - z);
    return { x: x * scale, y: y * scale, scale };
  }

  #move(changes) {
    Object.assign(this.#pose, changes);
    this.onMove();
    clearTimeout(this.#saveTimer);
    this.#saveTimer = setTimeout(() => this.save(), SAVE_DELAY_MS);
  }

  save() {
    this.isRestored = false;
    const changed = Object.entries(this.#pose).filter(([name, value]) => value !== DEFAULT_POSE[name]);
    const url = new URL(location);
    url.hash = new URLSearchParams(changed.map(([name, value]) => [name, value.toFixed(3)]));
    history.replaceState(null, "", url);
  }
}

/** Dragging rotates a 3D `map`, and pans a 2D one. With Shift, it always pans. */
export function attachGestures(map) {
  const { root, camera } = map;
  const pointers = new Map();
  let dragDistance = 0;
  let downEvent; // the last pointerdown
  let mayScroll = false; // a touch may still turn out to scroll the page

  function applyDrag(event, dx, dy) {
    if (map.is3d && !event.shiftKey) camera.rotate(dx, dy);
    else camera.pan(dx, dy);
  }

  // A vertical touch scrolls the page, and the browser then sends pointercancel.
  const isHorizontal = ({ x, y }) => Math.abs(x - downEvent.x) > SWIPE_THRESHOLD + 2 * Math.abs(y - downEvent.y);

  root.addEventListener("pointerdown", (event) => {
    if (event.button) return;
    pointers.set(event.pointerId, event);
    dragDistance = 0;
    const canScroll = event.pointerType !== "mouse" && getComputedStyle(root).touchAction !== "none";
    [downEvent, mayScroll] = [event, canScroll && pointers.size === 1];
  });

  addEventListener("pointermove", (event) => {
    const previous = pointers.get(event.pointerId);
    if (!previous) return;
    pointers.set(event.pointerId, event);
    const [dx, dy] = [event.x - previous.x, event.y - previous.y];
    const otherPointer = [...pointers.values()].find((pointer) => pointer !== event);
    mayScroll &&= !isHorizontal(event);
    if (mayScroll) return;
    dragDistance += Math.hypot(dx, dy);
    if (!otherPointer) return applyDrag(event, dx, dy);
    const getPinchSpan = (pointer) => Math.hypot(pointer.x - otherPointer.x, pointer.y - otherPointer.y) || 1;
    camera.pan(dx / 2, dy / 2);
    const midpoint = { x: (event.x + otherPointer.x) / 2, y: (event.y + otherPointer.y) / 2 };
    map.zoom(getPinchSpan(event) / getPinchSpan(previous), midpoint);
  });

  for (const type of ["pointerup", "pointercancel"]) {
    addEventListener(type, (event) => pointers.delete(event.pointerId));
  }

  // The end of a drag is not a click, and the second click of a double-click would hit the next map.
  // Browsers snap a tap's click event to nearby elements, so the pointerdown event has the coordinates.
  root.addEventListener("click", ({ detail }) => {
    if (detail === 1 && dragDistance <= CLICK_TOLERANCE) map.handleClick(downEvent);
  });
  root.addEventListener("auxclick", (event) => event.button === 1 && map.handleClick(event));

  root.addEventListener("wheel", (event) => {
    event.preventDefault();
    map.zoom(Math.exp(-event.deltaY / (event.ctrlKey ? 100 : 400)), event); // Ctrl: a touchpad's pinch
  }, { passive: false });

  root.addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.key in ARROW_OFFSETS) applyDrag(event, ...ARROW_OFFSETS[event.key].map((sign) => sign * PAN_STEP));
    else if (event.key === "+" || event.key === "=") map.zoom(ZOOM_STEP);
    else if (event.key === "-") map.zoom(1 / ZOOM_STEP);
    else if (event.key === "0") camera.reset();
    else return;
    event.preventDefault();
  });
}
