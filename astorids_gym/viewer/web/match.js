// A match as the page knows it, whether it came whole from a file or is arriving step by step.

import { Layout } from "./frames.js";

export const HEALTH = { late: 0, errors: 0, rejected: 0, ms: 1 }; // each with its decimals
export const FAULTS = ["late", "errors", "rejected"];
export const DRAWING_COLUMNS = 7;
const PLACES = { line: ["x1", "y1", "x2", "y2"], circle: ["x", "y", "r"], text: ["x", "y"] };

export class Match {
  constructor(header) {
    Object.assign(this, header);
    this.layout = new Layout(this.scene);
    this.healthStart = this.layout.frameSize + this.layout.seated.slots * this.scene.commands.length;
    this.rowSize = this.healthStart + 2 * Object.keys(HEALTH).length;
    this.rows = [];
    this.moments = []; // those with a symbol, in order
    this.totals = [0, 1].map(() => ({ late: 0, errors: 0, rejected: 0, ms: 0, drawings: 0 }));
    this.sketches = new Map(); // by step
  }

  get lastStep() {
    return this.rows.length - 1;
  }

  addRow(row) {
    const step = this.rows.push(row) - 1;
    for (const { moment, sprite, layer, slot } of this.layout.struck(row)) {
      if (!moment.symbol) continue;
      const text = `${bodyName(layer, slot)} ${moment.label}`;
      this.moments.push({ step, side: moment.side ?? sprite.side ?? 0, symbol: moment.symbol, text });
    }
    for (const [side, totals] of this.totals.entries()) {
      for (const name in HEALTH) totals[name] += this.health(step - 1, side, name);
    }
  }

  addDrawing([step, side, style, ...place]) {
    if (!this.sketches.has(step)) this.sketches.set(step, []);
    this.sketches.get(step).push({ side, style: this.styles[style], place });
    this.totals[side].drawings++;
  }

  /** What the sides drew on seeing the state of this step. */
  drawings(step) {
    return (this.sketches.get(step) ?? []).map(({ side, style, place }) => {
      const shape = { ...style, side };
      PLACES[style.type].forEach((name, index) => (shape[name] = place[index]));
      return shape;
    });
  }

  // A side answers the state of one step, so its command and its faults are in the row of the next.

  command(step, seat) {
    const { length } = this.scene.commands;
    return this.rows[step + 1]?.slice(this.layout.frameSize + seat * length).slice(0, length);
  }

  health(step, side, name) {
    const names = Object.keys(HEALTH);
    return this.rows[step + 1]?.[this.healthStart + side * names.length + names.indexOf(name)] ?? 0;
  }

  /** The first side's score less the second's. */
  lead(step) {
    return this.layout.counter(this.rows[step], 0, 0) - this.layout.counter(this.rows[step], 1, 0);
  }

  clock(step) {
    const tenths = Math.round(10 * step * this.scene.step_seconds);
    return `${Math.floor(tenths / 600)}:${((tenths % 600) / 10).toFixed(1).padStart(4, "0")}`;
  }
}

export function bodyName(layer, slot) {
  return layer.slots > 1 ? `${layer.name} ${slot}` : layer.name;
}
