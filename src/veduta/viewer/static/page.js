// The whole viewer, whatever carries its messages. protocol.py lists what it may send.

import { element } from "./dom.js";
import { Keyboard } from "./keyboard.js";
import { Notices } from "./notices.js";
import { Panel } from "./panel.js";
import { Picture } from "./picture.js";
import { Pointer } from "./pointer.js";
import { Timeline } from "./timeline.js";
import { Toolbar } from "./toolbar.js";

const HINTS = {
  orbit: "Drag to orbit · Right-drag to pan · Scroll to zoom",
  fly: "Click to look around · W A S D, Q E to move · Esc frees the mouse",
};

export class Page {
  title = "Veduta";
  isClosed = false;
  #ended = new AbortController();
  #notices = new Notices();
  #hint = element("div.vd-pill.vd-hint");
  #status = element("div.vd-status", { role: "status" });
  #surface = element("div.vd-surface", { tabIndex: 0 });
  #resizes = new ResizeObserver(() => this.#describeWindow());
  #send;
  #root;
  #picture;
  #pointer;
  #keyboard;
  #toolbar;
  #timeline;
  #panel;

  /** `transmit` takes text for Python. Pass what Python sends to `receive`. */
  constructor(parent, transmit) {
    const send = (this.#send = (type, fields) => transmit(JSON.stringify({ type, ...fields })));
    const { signal } = this.#ended;
    this.#picture = new Picture(send);
    this.#panel = new Panel(send);
    this.#timeline = new Timeline(send);
    this.#toolbar = new Toolbar(send, {
      switchTheme: () => this.#switchTheme(),
      switchPanel: () => this.#root.classList.toggle("vd-panel-switched"),
    });
    this.#surface.append(this.#picture.canvas);
    const footer = element("footer.vd-footer", {}, this.#picture.figures, this.#hint);
    const viewport = element("div.vd-viewport", {}, this.#surface, this.#status, this.#notices.element, footer);
    const regions = [this.#toolbar.element, viewport, this.#timeline.element, this.#panel.element];
    this.#root = element("div.veduta", { tabIndex: -1 }, ...regions);
    this.#root.dataset.lmSuppressShortcuts = true; // JupyterLab would take the keys first
    parent.append(this.#root);

    this.#pointer = new Pointer(this.#surface, this.#picture, send, signal);
    this.#keyboard = new Keyboard(this.#root, send, signal);
    this.#keyboard.shortcuts = { f: () => send("frame_all"), " ": () => this.#timeline.playOrPause() };
    this.#resizes.observe(this.#surface);
    this.#watchPixelRatio();
    // With several pages open, the picture is made for the one in use.
    this.#surface.addEventListener("pointerenter", () => this.#describeWindow());
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => this.#describeWindow(), { signal });
    this.#showStatus("Connecting…");
  }

  focus() {
    this.#surface.focus();
  }

  connected() {
    this.#showStatus("");
    this.#describeWindow();
  }

  disconnected() {
    this.#keyboard.letGo();
    if (!this.isClosed) this.#showStatus("Reconnecting…", "offline");
  }

  dispose() {
    this.#ended.abort();
    this.#resizes.disconnect();
  }

  /** Take a packet: a header's length in four bytes, that header as JSON, and then any picture. */
  receive(packet) {
    const bytes = new Uint8Array(packet.buffer, packet.byteOffset + 4, packet.byteLength - 4);
    const length = packet.getUint32(0);
    const message = JSON.parse(new TextDecoder().decode(bytes.subarray(0, length)));
    this.#handlers[message.type](message, bytes.subarray(length));
  }

  #handlers = {
    frame: (frame, bytes) => this.#picture.show(frame, bytes),
    settings: (settings) => this.#showSettings(settings),
    controls: ({ controls }) => this.#panel.showControls(controls),
    tree: (outline) => this.#panel.showTree(outline),
    playback: (state) => this.#timeline.show(state),
    picked: ({ hit }) => this.#panel.showPicked(hit),
    camera: ({ code }) => this.#copy(code),
    picture: (_, bytes) => this.#download(bytes),
    preparing: ({ engine }) => this.#showStatus(engine ? `Preparing the ${engine} engine…` : ""),
    error: ({ summary, details }) => this.#notices.show("error", summary, details),
    warnings: ({ warnings }) => {
      if (warnings.length) this.#notices.show("warning", warnings.join("\n"));
      else this.#notices.hide("warning");
    },
    closed: () => {
      this.isClosed = true;
      this.#showStatus("The viewer has closed", "closed");
      document.exitPointerLock?.();
    },
  };

  #showSettings(settings) {
    this.title = settings.title;
    this.#toolbar.showSettings(settings);
    this.#panel.showSettings(settings);
    this.#picture.isFixed = Boolean(settings.size);
    this.#hint.textContent = HINTS[settings.mode] ?? "";
    this.#keyboard.handled = settings.keys;
    this.#surface.dataset.mode = this.#pointer.mode = this.#keyboard.mode = settings.mode;
  }

  #showStatus(text, state = "") {
    this.#status.textContent = text;
    this.#root.dataset.state = state;
    this.#panel.element.inert = this.#timeline.element.inert = Boolean(state);
  }

  #describeWindow() {
    const { width, height } = this.#surface.getBoundingClientRect();
    if (width < 1 || height < 1) return;
    const backdrop = getComputedStyle(this.#surface).backgroundColor.match(/\d+/g).slice(0, 3);
    const hex = backdrop.map((part) => Number(part).toString(16).padStart(2, "0")).join("");
    this.#send("window", { width, height, ratio: devicePixelRatio, backdrop: `#${hex}` });
  }

  /** Moving to another screen changes the ratio and not the size. */
  #watchPixelRatio() {
    const changed = () => {
      this.#describeWindow();
      this.#watchPixelRatio();
    };
    const options = { once: true, signal: this.#ended.signal };
    matchMedia(`(resolution: ${devicePixelRatio}dppx)`).addEventListener("change", changed, options);
  }

  #switchTheme() {
    this.#root.style.colorScheme = getComputedStyle(this.#root).colorScheme === "dark" ? "light" : "dark";
    this.#describeWindow();
  }

  async #copy(code) {
    try {
      await navigator.clipboard.writeText(code);
      this.#notices.show("camera", "Copied to the clipboard", code);
    } catch {
      this.#notices.show("camera", "The browser refused the clipboard; copy it from here", code);
    }
  }

  #download(bytes) {
    const href = URL.createObjectURL(new Blob([bytes], { type: "image/png" }));
    element("a", { href, download: `${this.title.replace(/\.\w+$/, "")}.png` }).click();
    URL.revokeObjectURL(href);
  }
}
