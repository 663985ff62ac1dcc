// The scene tree.

import { element, iconButton } from "./dom.js";

export class Tree {
  element = element("div.vd-tree", { role: "tree", "aria-label": "Scene" });
  #outline = { rows: [], more: false };
  #folded = new Set();
  #selected = null;
  #isAwaited = false; // a node that is picked in a large tree gets its row a moment later
  #lines = new Map();
  #send;

  constructor(send) {
    this.#send = send;
  }

  show(outline) {
    this.#outline = outline;
    if (this.#isAwaited) this.select(this.#selected);
    else this.#draw();
  }

  /** Mark a node, or none, and bring it into view. */
  select(node) {
    this.#selected = node;
    const { rows } = this.#outline;
    const place = rows.findIndex((row) => row.node === node);
    this.#isAwaited = node !== null && place < 0;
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
    const made = new Map(); // by how each looks, so that only the lines that change are made again
    let foldedAt = Infinity; // the depth of the folded ancestor, if there is one
    let hiddenAt = Infinity;
    rows.forEach((row, place) => {
      if (row.depth > foldedAt) return;
      foldedAt = this.#folded.has(row.node) ? row.depth : Infinity;
      if (row.depth <= hiddenAt) hiddenAt = row.visible ? Infinity : row.depth;
      const state = {
        hasChildren: rows[place + 1]?.depth > row.depth,
        isFolded: this.#folded.has(row.node),
        isHidden: hiddenAt <= row.depth,
        isSelected: row.node === this.#selected,
      };
      const look = JSON.stringify([row, state]);
      made.set(look, this.#lines.get(look) ?? this.#line(row, state));
    });
    this.#lines = made;
    const lines = [...made.values()];
    if (more) lines.push(element("p.vd-note", {}, "Some nodes are not listed. Click one in the picture to find it."));
    if (!rows.length) lines.push(element("p.vd-note", {}, "The scene is empty."));

    const focused = this.element.querySelector(":focus")?.name;
    this.element.replaceChildren(...lines);
    if (focused) this.element.querySelector(`[name=${focused}]`)?.focus();
  }

  #line({ node, depth, visible, name, kind, unlisted }, { hasChildren, isFolded, isHidden, isSelected }) {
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
      { role: "treeitem", "aria-level": depth + 1, "aria-selected": isSelected },
      fold,
      element("span.vd-name", { title }, title),
      element("span.vd-kind", {}, unlisted ? `${unlisted.toLocaleString()} not listed` : name ? kind : ""),
      eye,
    );
    if (hasChildren) line.ariaExpanded = !isFolded;
    line.classList.toggle("vd-dimmed", isHidden);
    line.style.setProperty("--depth", Math.min(depth, 8));
    return line;
  }
}
