// The side panel: the program's controls, how to render, what was picked, and the scene tree.

import { Controls } from "./controls.js";
import { element } from "./dom.js";
import { labelled, segments, toggle } from "./fields.js";
import { Tree } from "./tree.js";

const SWITCHES = {
  shadows: "Shadows",
  ground: "Ground shadow",
  ambient_occlusion: "Ambient occlusion",
  cull: "Cull back faces",
};

function section(heading, ...content) {
  return element("details.vd-section", { open: true }, element("summary", {}, heading), ...content);
}

export class Panel {
  #controls;
  #controlsSection;
  #engine;
  #mode;
  #switches = new Map();
  #picked = element("div.vd-picked");
  #tree;

  constructor(send) {
    this.#controls = new Controls(send);
    this.#controlsSection = Object.assign(section("Controls", this.#controls.element), { hidden: true });
    this.#engine = segments("Engine", (value) => send("engine", { value }));
    this.#mode = segments("Camera", (value) => send("mode", { value }));
    this.#tree = new Tree(send);
    const switchRows = Object.entries(SWITCHES).map(([name, caption]) => {
      const field = toggle((value) => send("switch", { name, value }));
      this.#switches.set(name, field);
      return labelled(caption, field.element);
    });
    this.element = element(
      "aside.vd-panel",
      {},
      this.#controlsSection,
      section("View", labelled("Camera", this.#mode.element), labelled("Engine", this.#engine.element), ...switchRows),
      section("Selection", this.#picked),
      section("Scene", this.#tree.element),
    );
    this.showPicked(null);
  }

  showSettings(settings) {
    this.#engine.set(settings.engine, settings.engines);
    this.#mode.set(settings.mode, settings.modes);
    this.#mode.element.parentElement.hidden = !settings.mode;
    for (const [name, field] of this.#switches) field.set(settings[name]);
  }

  showControls(controls) {
    this.#controlsSection.hidden = !controls.length;
    this.#controls.show(controls);
  }

  showTree(outline) {
    this.#tree.show(outline);
  }

  showPicked(hit) {
    const facts = hit ? { Node: hit.name || hit.kind, Face: hit.face, Position: hit.position.join(", ") } : {};
    const rows = Object.entries(facts).map(([caption, fact]) => labelled(caption, element("span.vd-value", {}, fact)));
    this.#picked.replaceChildren(...(hit ? rows : [element("p.vd-note", {}, "Click a surface to inspect it.")]));
    this.#tree.select(hit?.node ?? null);
  }
}
