// The page in a notebook, over the connection that anywidget provides.

import { Page } from "./page.js";

export default {
  render({ model, el }) {
    const view = Math.random().toString(36).slice(2); // one widget can be displayed in several places
    const page = new Page(el, (text) => model.send({ view, text }));
    const receive = (content, [packet]) => content.view === view && page.receive(packet);
    el.classList.add("veduta-cell");
    model.on("msg:custom", receive);
    model.send({ view, event: "open" });
    page.connected();
    return () => {
      model.off("msg:custom", receive);
      model.send({ view, event: "close" });
      page.dispose();
    };
  },
};
