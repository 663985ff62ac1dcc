// Mouse, pen, touch and wheel, as messages. What they do to the camera is decided in Python.

const CLICK_SLOP = 4; // pixels that a pointer may stray and still click
const PIXELS_PER_NOTCH = 100;
const PINCH_PER_NOTCH = 1.15; // as much as a notch zooms an orbit, so that the scene follows the fingers
const MOST_NOTCHES = 10;

export class Pointer {
  /** "orbit", "fly", or null for a still camera. */
  mode = null;
  #down = new Map();
  #isDrag = false;
  #lockedAt = { x: 0, y: 0 };
  #surface;
  #picture;
  #send;

  constructor(surface, picture, send, signal) {
    this.#surface = surface;
    this.#picture = picture;
    this.#send = send;
    surface.onpointerdown = (event) => this.#press(event);
    surface.onpointermove = (event) => (this.#isLocked ? this.#look(event) : this.#move(event));
    surface.onpointerup = surface.onpointercancel = (event) => this.#down.delete(event.pointerId);
    surface.onclick = (event) => this.#click(event);
    surface.ondblclick = (event) => this.mode === "orbit" && this.#point("pivot", event);
    surface.oncontextmenu = (event) => {
      event.preventDefault();
      event.stopPropagation(); // a notebook has a menu of its own
    };
    surface.addEventListener("wheel", (event) => this.#wheel(event), { passive: false });
    document.addEventListener("pointerlockchange", () => this.#lockChanged(), { signal });
  }

  get #isLocked() {
    return this.#surface.getRootNode().pointerLockElement === this.#surface;
  }

  #lockChanged() {
    this.#surface.classList.toggle("vd-locked", this.#isLocked);
    this.#send("release");
  }

  #press(event) {
    this.#isDrag = this.#down.size > 0;
    if (this.#isLocked) return;
    this.#down.set(event.pointerId, { x: event.clientX, y: event.clientY });
    this.#surface.setPointerCapture(event.pointerId);
  }

  #move(event) {
    const from = this.#down.get(event.pointerId);
    if (!from) return;
    const to = { x: event.clientX, y: event.clientY };
    const [dx, dy] = [to.x - from.x, to.y - from.y];
    const other = [...this.#down.values()].find((each) => each !== from);
    this.#isDrag ||= Math.hypot(dx, dy) > CLICK_SLOP;
    if (!this.#isDrag) return;
    this.#down.set(event.pointerId, to);
    const height = this.#picture.area.height || 1;
    if (other) {
      const [before, after] = [from, to].map(({ x, y }) => Math.hypot(x - other.x, y - other.y) || 1);
      this.#send("pan", { dx: dx / 2, dy: dy / 2, height });
      this.#zoom(Math.log(after / before) / Math.log(PINCH_PER_NOTCH));
    } else if (event.buttons > 1 || event.shiftKey) this.#send("pan", { dx, dy, height });
    else this.#send("drag", { dx, dy });
  }

  #look({ movementX, movementY }) {
    this.#lockedAt.x += movementX;
    this.#lockedAt.y += movementY;
    this.#send("look", this.#lockedAt);
  }

  #click(event) {
    if (this.#isLocked) this.#send("pick", { x: 0.5, y: 0.5 });
    else if (this.#isDrag) return;
    else if (this.mode === "fly" && event.pointerType !== "touch") this.#surface.requestPointerLock();
    else this.#point("pick", event);
  }

  #point(type, { clientX, clientY }) {
    const area = this.#picture.area;
    const [x, y] = [(clientX - area.x) / area.width, (clientY - area.y) / area.height];
    if (x >= 0 && x <= 1 && y >= 0 && y <= 1) this.#send(type, { x, y });
  }

  #wheel(event) {
    if (!this.mode) return;
    event.preventDefault();
    // A touchpad's pinch arrives as small steps with Ctrl held.
    this.#zoom((-event.deltaY / PIXELS_PER_NOTCH) * (event.ctrlKey ? 5 : 1));
  }

  #zoom(notches) {
    this.#send("wheel", { notches: Math.max(-MOST_NOTCHES, Math.min(notches, MOST_NOTCHES)) });
  }
}
