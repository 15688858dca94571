// Where the page is in a match, and all that moves it.

import { byId, element, emblem, setText } from "./dom.js";
import { Painter } from "./painter.js";
import { agents, describe, feed, inspector, scoreboard, verdict } from "./panels.js";
import { paintTimeline } from "./timeline.js";

const FOLLOWING_ZOOM = 2.5;
const LIVE_LAG = 1.5; // steps kept in hand, so that a live picture has a frame to move toward

export class Player {
  constructor(match) {
    this.match = match;
    this.time = 0; // in steps
    this.playing = true;
    this.selected = null;
    this.following = false;
    this.drawn = [true, true];
    this.painter = new Painter(byId("arena"), match.scene);
    describe(match);
    this.panels = [
      scoreboard(match),
      verdict(match),
      agents(match),
      inspector(match, (seat) => this.select(seat === this.selected ? null : seat)),
      feed(match, (step) => this.stopAt(step)),
    ];
    this.toggles = match.scene.sides.map((side, index) => {
      const button = element("button", `side-${index}`, emblem(side), "drawings");
      const title = `Show ${side.name}'s drawings (${index + 1})`;
      return Object.assign(button, { title, ariaLabel: title, onclick: () => this.toggleDrawings(index) });
    });
    byId("toggles").replaceChildren(...this.toggles);
  }

  get step() {
    return Math.floor(this.time);
  }

  /** The length of the timeline. */
  get steps() {
    return this.match.outcome ? this.match.lastStep : this.match.scene.max_steps;
  }

  get link() {
    return `#step=${this.step}${this.selected === null ? "" : `&seat=${this.selected}`}`;
  }

  follow(link) {
    const asked = new URLSearchParams(link.slice(1));
    const [step, seat] = ["step", "seat"].map((name) => parseInt(asked.get(name)));
    if (step >= 0) this.stopAt(step);
    if (seat >= 0 && seat < this.match.layout.seated.slots) this.select(seat);
  }

  seek(time) {
    this.time = Math.max(0, Math.min(time, this.match.lastStep));
  }

  stopAt(step) {
    this.playing = false;
    this.seek(step);
  }

  toggle() {
    if (this.playing) return this.stopAt(this.step);
    if (this.match.outcome && this.step === this.match.lastStep) this.time = 0;
    this.playing = true;
  }

  select(seat) {
    this.selected = seat;
    this.following &&= seat !== null;
  }

  toggleFollowing() {
    this.selected ??= 0;
    this.following = !this.following;
  }

  toggleDrawings(side) {
    this.drawn[side] = !this.drawn[side];
  }

  advance(seconds) {
    const { lastStep, outcome, scene } = this.match;
    if (!this.playing) return;
    let speed = Number(byId("speed").value);
    // Near the newest step of a live match, run a little fast or slow to stay just behind it.
    const behind = lastStep - this.time;
    if (!outcome && speed === 1 && behind * scene.step_seconds < 1) speed += 0.25 * (behind - LIVE_LAG);
    const end = outcome ? lastStep : lastStep - 0.001; // a step's commands and drawings arrive with the next
    this.seek(Math.min(end, this.time + (speed * seconds) / scene.step_seconds));
    if (outcome && this.time === lastStep) this.playing = false;
  }

  /** Bring the page up to date, painting only what has changed. */
  render() {
    const { match, step, selected } = this;
    const [arena, chart] = [byId("arena"), byId("chart")];
    const known = [match.lastStep, Boolean(match.outcome)];
    if (this.changed("arena", this.time, selected, this.following, this.drawn, arena.clientWidth, devicePixelRatio, known)) {
      const drawings = match.drawings(step).filter(({ side }) => this.drawn[side]);
      this.painter.paint(match.rows, this.time, { drawings, selected, zoom: this.following ? FOLLOWING_ZOOM : 1 });
      byId("cursor").style.left = `${(100 * this.time) / Math.max(this.steps, 1)}%`;
    }
    if (this.changed("chart", match.lastStep >> 3, known[1], chart.clientWidth, devicePixelRatio)) {
      paintTimeline(chart, match, this.steps);
    }
    if (this.changed("text", step, selected, this.playing, this.following, this.drawn, known)) {
      for (const show of this.panels) show(step, selected);
      Object.assign(byId("scrubber"), { max: this.steps, value: step, ariaValueText: match.clock(step) });
      byId("play").ariaLabel = this.playing ? "Pause" : "Play";
      byId("follow").ariaPressed = this.following;
      setText(byId("link"), "Link");
      this.toggles.forEach((button, side) => {
        Object.assign(button, { hidden: !match.totals[side].drawings, ariaPressed: this.drawn[side] });
      });
    }
  }

  #painted = {};

  changed(what, ...inputs) {
    const before = this.#painted[what];
    this.#painted[what] = inputs.join();
    return this.#painted[what] !== before;
  }
}
