// The canvas, and the figures beneath it.

import { element } from "./dom.js";

const FIGURES_MILLISECONDS = 250; // numbers that change more often cannot be read

export class Picture {
  canvas = element("canvas.vd-picture", { width: 0, height: 0, role: "img", "aria-label": "The scene" });
  figures = element("div.vd-pill.vd-figures");
  #context = this.canvas.getContext("bitmaprenderer");
  #drawn = Promise.resolve();
  #latest = {};
  #figuresDue;
  #send;

  constructor(send) {
    this.#send = send;
  }

  /** Draw frames in order, and tell Python of each. A hidden tab tells it nothing, so nothing is rendered for one. */
  show(frame, bytes) {
    const decoded = bytes.length ? createImageBitmap(new Blob([bytes])) : null;
    this.#drawn = this.#drawn
      .then(async () => this.#draw(frame, await decoded))
      .catch(reportError)
      .then(() => requestAnimationFrame(() => this.#send("shown")));
  }

  /** Keep the picture at its own size, if it fits, rather than filling the viewport. */
  set isFixed(fixed) {
    this.canvas.classList.toggle("vd-fixed", fixed);
  }

  /** The part of the screen that the picture covers. Another page may have chosen its shape. */
  get area() {
    const box = this.canvas.getBoundingClientRect();
    const scale = Math.min(box.width / this.canvas.width, box.height / this.canvas.height);
    const [width, height] = [this.canvas.width * scale, this.canvas.height * scale];
    return new DOMRect(box.x + (box.width - width) / 2, box.y + (box.height - height) / 2, width, height);
  }

  #draw(frame, bitmap) {
    const { canvas } = this;
    if (bitmap) {
      if (canvas.width !== bitmap.width) canvas.width = bitmap.width;
      if (canvas.height !== bitmap.height) canvas.height = bitmap.height;
      this.#context.transferFromImageBitmap(bitmap);
      canvas.dataset.moving = frame.moving;
    }
    canvas.dataset.count = frame.count;
    Object.assign(this.#latest, frame);
    this.#figuresDue ??= setTimeout(() => this.#showFigures(), FIGURES_MILLISECONDS);
  }

  #showFigures() {
    const { seconds = 0, count, samples } = this.#latest;
    const figures = [
      `${(seconds * 1000).toFixed(seconds < 0.01 ? 1 : 0)} ms`,
      `${this.canvas.width} × ${this.canvas.height}`,
      `${samples} spp`,
      `frame ${count}`,
    ];
    this.figures.replaceChildren(...figures.map((text) => element("span", {}, text)));
    this.#figuresDue = undefined;
  }
}
