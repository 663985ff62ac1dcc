// Cards over the picture. There is at most one of each kind.

import { element, iconButton } from "./dom.js";

export class Notices {
  element = element("div.vd-notices", { "aria-live": "polite" });
  #cards = new Map();

  /** Show a heading, and optionally preformatted `details` beneath it. The kind is also the card's class. */
  show(kind, heading, details) {
    const card = element(
      `div.vd-notice.vd-${kind}`,
      {},
      element("p", {}, heading),
      iconButton("close", "Dismiss", () => this.hide(kind)),
    );
    if (details) card.append(element("pre", {}, details));
    this.hide(kind);
    this.#cards.set(kind, card);
    this.element.append(card);
    card.lastChild.scrollTop = card.lastChild.scrollHeight; // a traceback ends with what matters
  }

  hide(kind) {
    this.#cards.get(kind)?.remove();
    this.#cards.delete(kind);
  }
}
