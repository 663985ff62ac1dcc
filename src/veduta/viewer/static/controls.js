// The controls that a program has added.

import { element } from "./dom.js";
import { labelled, menu, range, toggle } from "./fields.js";

/** Each makes a row, and a function that updates it from Python's description. */
const CONTROL_KINDS = {
  slider(caption, operate, { low, high, step }) {
    const readout = element("span.vd-value");
    const decimals = step ? decimalsOf(step) : Math.min(Math.max(2 - Math.floor(Math.log10(high - low)), 0), 20);
    const slider = range(operate, (value) => (readout.textContent = value.toFixed(decimals)));
    return [labelled(caption, readout, slider.element), ({ value }) => slider.set(value, low, high, step)];
  },
  button: (caption, operate) => [element("button.vd-button", { onclick: () => operate(true) }, caption), () => {}],
  checkbox(caption, operate) {
    const field = toggle(operate);
    return [labelled(caption, field.element), ({ value }) => field.set(value)];
  },
  choice(caption, operate) {
    const field = menu(operate);
    return [labelled(caption, field.element), ({ value, options }) => field.set(value, options)];
  },
  text(caption) {
    const readout = element("span.vd-value");
    return [labelled(caption, readout), ({ value }) => (readout.textContent = value)];
  },
};

function decimalsOf(step) {
  return new Intl.NumberFormat("en", { maximumFractionDigits: 10 }).format(step).split(".")[1]?.length ?? 0;
}

export class Controls {
  element = element("div");
  #updates = [];
  #send;

  constructor(send) {
    this.#send = send;
  }

  /** Controls are only ever added, so each keeps its row, and with it the focus and any drag. */
  show(controls) {
    controls.forEach((control, index) => (this.#updates[index] ??= this.#add(control, index))(control));
  }

  #add(control, index) {
    const caption = new Text(control.label);
    const operate = (value) => this.#send("control", { index, value });
    const [row, update] = CONTROL_KINDS[control.kind](caption, operate, control);
    this.element.append(row);
    return (latest) => {
      caption.data = latest.label;
      update(latest);
    };
  }
}
