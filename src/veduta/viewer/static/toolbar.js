// The bar along the top.

import { element, icon, iconButton } from "./dom.js";
import { segments } from "./fields.js";

export class Toolbar {
  #title = element("span.vd-name");
  #display;
  #frameAll;

  constructor(send, { switchTheme, switchPanel }) {
    this.#display = segments("Show", (value) => send("display", { value }));
    this.#frameAll = iconButton("frame", "Frame everything (F)", () => send("frame_all"));
    this.element = element(
      "header.vd-toolbar",
      {},
      element("div.vd-title", {}, icon("cube"), this.#title),
      this.#display.element,
      element(
        "div.vd-actions",
        {},
        this.#frameAll,
        iconButton("code", "Copy the camera as Python", () => send("copy_camera")),
        iconButton("save", "Save a picture", () => send("save")),
        iconButton("theme", "Switch between light and dark", switchTheme),
        iconButton("panel", "Show or hide the panel", switchPanel),
      ),
    );
  }

  showSettings({ title, display, displays, mode }) {
    this.#title.textContent = title;
    this.#display.set(display, displays);
    this.#frameAll.hidden = !mode;
  }
}
