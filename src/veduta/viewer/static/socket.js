// The page in a browser tab, over a WebSocket that comes back by itself.

import { Page } from "./page.js";

const [FIRST_RETRY, SLOWEST_RETRY] = [200, 5000]; // milliseconds

let socket;
let retry = FIRST_RETRY;
const page = new Page(document.body, (text) => socket.readyState === WebSocket.OPEN && socket.send(text));

function connect() {
  socket = new WebSocket(new URL("socket", location.href.replace(/^http/, "ws")));
  socket.binaryType = "arraybuffer";
  socket.onopen = () => {
    retry = FIRST_RETRY;
    page.connected();
  };
  socket.onmessage = ({ data }) => {
    page.receive(new DataView(data));
    if (document.title !== page.title) document.title = page.title;
  };
  socket.onclose = () => {
    page.disconnected();
    if (!page.isClosed) setTimeout(connect, retry);
    retry = Math.min(retry * 2, SLOWEST_RETRY);
  };
}

connect();
page.focus();
