// Keys, as messages.

// By position rather than letter, so that they lie under the same fingers in any layout.
const FLYING_KEYS = { KeyW: "w", KeyA: "a", KeyS: "s", KeyD: "d", KeyQ: "q", KeyE: "e" };
const FIELD_KEYS = /^( |Enter|Tab|Home|End|Arrow.*|Page.*)$/;

export class Keyboard {
  /** The keys for which the program has handlers. */
  handled = [];
  /** What other keys do. */
  shortcuts = {};
  mode = null;
  #held = new Set();
  #send;

  constructor(root, send, signal) {
    this.#send = send;
    root.onkeydown = (event) => this.#press(event);
    root.onkeyup = (event) => this.#held.delete(FLYING_KEYS[event.code]) && this.#report();
    root.addEventListener("focusout", () => this.letGo());
    window.addEventListener("blur", () => this.letGo(), { signal });
  }

  /** Release every key, for when their own releases will not be heard. */
  letGo() {
    if (!this.#held.size) return;
    this.#held.clear();
    this.#report();
  }

  #press(event) {
    const { key, code, target } = event;
    if (event.ctrlKey || event.metaKey || event.altKey) return this.letGo();
    if (target.matches("button, input, select, summary") && FIELD_KEYS.test(key)) return;
    const flies = this.mode === "fly" && FLYING_KEYS[code];
    if (flies && !this.#held.has(flies)) {
      this.#held.add(flies);
      this.#report();
    }
    if (this.handled.includes(key)) this.#send("key", { key });
    else if (!flies && key in this.shortcuts) this.shortcuts[key]();
    else if (!flies) return;
    event.preventDefault();
    event.stopPropagation(); // in a notebook, most letters are commands
  }

  #report() {
    this.#send("hold", { keys: [...this.#held].join("") });
  }
}
