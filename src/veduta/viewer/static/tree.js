// The scene tree.

import { element, iconButton } from "./dom.js";

export class Tree {
  element = element("div.vd-tree", { role: "tree", "aria-label": "Scene" });
  #outline = { rows: [], more: false };
  #folded = new Set();
  #selected = null;
  #send;

  constructor(send) {
    this.#send = send;
  }

  show(outline) {
    this.#outline = outline;
    this.#draw();
  }

  /** Mark a node, or none, and bring it into view. */
  select(node) {
    this.#selected = node;
    const { rows } = this.#outline;
    const place = rows.findIndex((row) => row.node === node);
    for (let above = place, depth = rows[place]?.depth; above >= 0; above--) {
      if (rows[above].depth >= depth) continue;
      depth = rows[above].depth;
      this.#folded.delete(rows[above].node);
    }
    this.#draw();
    // scrollIntoView would move the whole panel too, and the notebook round it.
    const [line, list] = [this.element.querySelector("[aria-selected=true]"), this.element.parentElement];
    if (line) list.scrollTop = line.offsetTop - list.clientHeight / 2;
  }

  #draw() {
    const { rows, more } = this.#outline;
    const lines = [];
    let foldedAt = Infinity; // the depth of the folded ancestor, if there is one
    let hiddenAt = Infinity;
    rows.forEach((row, place) => {
      if (row.depth > foldedAt) return;
      foldedAt = this.#folded.has(row.node) ? row.depth : Infinity;
      if (row.depth <= hiddenAt) hiddenAt = row.visible ? Infinity : row.depth;
      lines.push(this.#line(row, rows[place + 1]?.depth > row.depth, hiddenAt <= row.depth));
    });
    if (more) lines.push(element("p.vd-note", {}, `Only the first ${rows.length.toLocaleString()} nodes are listed.`));
    if (!rows.length) lines.push(element("p.vd-note", {}, "The scene is empty."));

    const focused = this.element.querySelector(":focus")?.name;
    this.element.replaceChildren(...lines);
    if (focused) this.element.querySelector(`[name=${focused}]`)?.focus();
  }

  #line({ node, depth, visible, name, kind }, hasChildren, isHidden) {
    const title = name || kind;
    const fold = iconButton("chevron", `Fold ${title}`, () => {
      if (!this.#folded.delete(node)) this.#folded.add(node);
      this.#draw();
    });
    const eye = iconButton(visible ? "eye" : "shut", `${visible ? "Hide" : "Show"} ${title}`, () =>
      this.#send("visible", { node, value: !visible }),
    );
    Object.assign(fold, { name: `fold-${node}`, disabled: !hasChildren });
    eye.name = `eye-${node}`;

    const line = element(
      "div.vd-node",
      { role: "treeitem", "aria-level": depth + 1, "aria-selected": node === this.#selected },
      fold,
      element("span.vd-name", { title }, title),
      element("span.vd-kind", {}, name ? kind : ""),
      eye,
    );
    if (hasChildren) line.ariaExpanded = !this.#folded.has(node);
    line.classList.toggle("vd-dimmed", isHidden);
    line.style.setProperty("--depth", Math.min(depth, 8));
    return line;
  }
}
