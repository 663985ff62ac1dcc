// The kinds of input. Each function gives an element, and a `set` that shows a value from Python.

import { element } from "./dom.js";

const ECHO_MILLISECONDS = 300;

/** A row of buttons, one of which is chosen. */
export function segments(label, choose) {
  const group = element("div.vd-segments", { role: "group", "aria-label": label });
  const caption = (value) => (value === "ids" ? "IDs" : value[0].toUpperCase() + value.slice(1));
  const button = (value) => element("button", { value, onclick: () => choose(value) }, caption(value));
  return {
    element: group,
    set(chosen, values) {
      if (group.childElementCount !== values.length) group.replaceChildren(...values.map(button));
      for (const each of group.children) each.ariaPressed = each.value === chosen;
    },
  };
}

export function toggle(change) {
  const input = element("input.vd-toggle", { type: "checkbox", onchange: () => change(input.checked) });
  return { element: input, set: (on) => (input.checked = on) };
}

/** A menu that knows its options by their position. */
export function menu(choose) {
  const select = element("select.vd-menu", { onchange: () => choose(select.selectedIndex) });
  let listed;
  return {
    element: select,
    set(index, options) {
      if (listed !== JSON.stringify(options)) select.replaceChildren(...options.map((text) => new Option(text)));
      listed = JSON.stringify(options);
      select.selectedIndex = index;
    },
  };
}

/** A slider. `show` is called with each value that it takes, from either side. */
export function range(change, show) {
  const input = element("input.vd-range", { type: "range" });
  let latest, waiting;
  const draw = (value) => {
    input.style.setProperty("--filled", `${(100 * (value - input.min)) / (input.max - input.min) || 0}%`);
    show(value);
  };
  const settle = () => {
    waiting = undefined;
    input.value = latest;
    draw(latest);
  };
  input.oninput = () => {
    latest = input.valueAsNumber;
    change(latest);
    draw(latest);
    // Python echoes each value a little later, which would pull the thumb back from under the pointer.
    clearTimeout(waiting);
    waiting = setTimeout(settle, ECHO_MILLISECONDS);
  };
  return {
    element: input,
    set(value, min, max, step) {
      Object.assign(input, { min, max, step: step ?? "any" });
      latest = value;
      if (!waiting) settle();
    },
  };
}

/** A caption on the left, and whatever it labels on the right. */
export function labelled(caption, ...content) {
  const tag = content.some((each) => each.labels) ? "label" : "div";
  return element(`${tag}.vd-row`, {}, element("span.vd-caption", {}, caption), ...content);
}
