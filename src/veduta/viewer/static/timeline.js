// Play, pause and scrub, for a scene that has animations.

import { element, icon, iconButton } from "./dom.js";
import { menu, range } from "./fields.js";

export class Timeline {
  #state = { clips: [], playing: false, duration: 0 };
  #button = iconButton("play", "Play", () => this.playOrPause());
  #clock = element("span.vd-value");
  #scrubber;
  #clips;
  #send;

  constructor(send) {
    this.#send = send;
    this.#scrubber = range(
      (value) => send("seek", { value }),
      (seconds) => (this.#clock.textContent = `${seconds.toFixed(2)} / ${this.#state.duration.toFixed(2)} s`),
    );
    this.#clips = menu((value) => send("clip", { value }));
    this.#scrubber.element.ariaLabel = "Time";
    this.#clips.element.ariaLabel = "Animation";
    const parts = [this.#button, this.#scrubber.element, this.#clock, this.#clips.element];
    this.element = element("div.vd-timeline", { hidden: true }, ...parts);
  }

  playOrPause() {
    this.#send("play", { value: !this.#state.playing });
  }

  show(state) {
    const { clips, clip, seconds, duration, playing } = state;
    // This runs for every frame. Replacing the icon would swallow a click, and setting the menu would upset it.
    if (playing !== this.#state.playing) {
      this.#button.replaceChildren(icon(playing ? "pause" : "play"));
      this.#button.title = this.#button.ariaLabel = playing ? "Pause" : "Play";
    }
    if (String([clip, clips]) !== String([this.#state.clip, this.#state.clips])) this.#clips.set(clip, clips);
    this.#state = state;
    this.element.hidden = !clips.length;
    this.#clips.element.hidden = clips.length < 2;
    this.#scrubber.set(seconds, 0, duration);
  }
}
