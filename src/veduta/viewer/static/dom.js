// Building elements. Strings only ever become text nodes, so a name from a model cannot become markup.

/** An element from "tag.class.class", its properties and its children. Names with a hyphen are attributes. */
export function element(selector, properties = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const made = document.createElement(tag);
  made.classList.add(...classes);
  for (const [name, value] of Object.entries(properties)) {
    if (name.includes("-")) made.setAttribute(name, value);
    else made[name] = value;
  }
  made.append(...children);
  return made;
}

const OUTLINES = {
  cube: "M12 2.5l8.5 4.75v9.5L12 21.5l-8.5-4.75v-9.5zM3.5 7.25L12 12l8.5-4.75M12 12v9.5",
  frame: "M4 9V4h5M15 4h5v5M20 15v5h-5M9 20H4v-5M9.5 9.5h5v5h-5z",
  code: "M8 7l-5 5 5 5M16 7l5 5-5 5M13.5 5l-3 14",
  save: "M12 4v11M7 10.5l5 5 5-5M4 16v4h16v-4",
  theme: "M12 3.5a8.5 8.5 0 100 17 8.5 8.5 0 000-17v17M12 8h7.5M12 12h8.5M12 16h7.5",
  panel: "M3.5 5h17v14h-17zM14.5 5v14",
  chevron: "M9.5 6.5L15 12l-5.5 5.5",
  eye: "M2.5 12q3.5-6.5 9.5-6.5t9.5 6.5q-3.5 6.5-9.5 6.5T2.5 12M12 9.5a2.5 2.5 0 100 5 2.5 2.5 0 000-5",
  shut: "M3 10q3.5 5.5 9 5.5t9-5.5M12 15.5V19M6.5 14l-2 2.5M17.5 14l2 2.5",
  close: "M6 6l12 12M18 6L6 18",
  play: "M7.5 5l12 7-12 7z",
  pause: "M7 5h3v14H7zM14 5h3v14h-3z",
};

export function icon(name) {
  const [svg, path] = ["svg", "path"].map((tag) => document.createElementNS("http://www.w3.org/2000/svg", tag));
  svg.setAttribute("viewBox", "0 0 24 24");
  svg.setAttribute("aria-hidden", true);
  path.setAttribute("d", OUTLINES[name]);
  svg.append(path);
  return svg;
}

export function iconButton(name, label, onclick) {
  return element("button.vd-icon", { title: label, "aria-label": label, onclick }, icon(name));
}
