// The whole match at a glance: the lead in the middle, then each side's moments, then its faults.

import { FAULTS } from "./match.js";
import { FONT } from "./shapes.js";

export const FAULT_MARKS = { late: "|", errors: "!", rejected: "?" };
const FAULT_COLORS = { late: "#8b9bb8", errors: "#ffc857", rejected: "#e59bff" };
const LANE = 13; // CSS pixels

export function paintTimeline(canvas, match, steps) {
  const { clientWidth: width, clientHeight: height } = canvas;
  Object.assign(canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio });
  const context = canvas.getContext("2d");
  context.scale(devicePixelRatio, devicePixelRatio);
  Object.assign(context, { textAlign: "center", textBaseline: "middle" });
  const across = (step) => (step / Math.max(steps, 1)) * width;
  const lane = (side, index) => (side ? height - (index + 0.6) * LANE : (index + 0.6) * LANE);

  paintLead(context, match, across, width, height);
  context.font = `${width < 600 ? 8 : 10}px ${FONT}`;
  for (const { step, side, symbol } of match.moments) {
    context.fillStyle = match.scene.sides[side].color;
    context.fillText(symbol, Math.min(across(step), width - 7), lane(side, 1));
  }
  context.font = `bold 11px ${FONT}`;
  for (const side of [0, 1]) {
    for (const fault of FAULTS.filter((name) => match.totals[side][name])) {
      context.fillStyle = FAULT_COLORS[fault];
      const gap = fault === "late" ? 3 : 8;
      for (let step = 0, free = 0; step < match.lastStep; step++) {
        if (across(step) < free || !match.health(step, side, fault)) continue;
        context.fillText(FAULT_MARKS[fault], Math.max(3, across(step)), lane(side, 0));
        free = across(step) + gap;
      }
    }
  }
}

function paintLead(context, match, across, width, height) {
  const [middle, reach] = [height / 2, height / 2 - 2.2 * LANE];
  const leads = match.rows.map((_, step) => match.lead(step));
  const widest = leads.reduce((most, lead) => Math.max(most, Math.abs(lead)), 1);
  const line = new Path2D();
  leads.forEach((lead, step) => line.lineTo(across(step), middle - (lead / widest) * reach));
  const area = new Path2D(line);
  area.lineTo(across(match.lastStep), middle);
  area.lineTo(0, middle);

  context.fillStyle = "#27314b";
  context.fillRect(0, middle - 0.5, width, 1);
  match.scene.sides.forEach(({ name, color }, side) => {
    context.save();
    context.beginPath();
    context.rect(0, side * middle, width, middle);
    context.clip();
    Object.assign(context, { fillStyle: color, strokeStyle: color, lineWidth: 1.5, globalAlpha: 0.22 });
    context.fill(area);
    context.globalAlpha = 1;
    context.stroke(line);
    Object.assign(context, { font: `10px ${FONT}`, textAlign: "left", globalAlpha: 0.85 });
    context.fillText(`${name} leads`, 6, middle + (side ? 1 : -1) * (reach - 5));
    context.restore();
  });
}
