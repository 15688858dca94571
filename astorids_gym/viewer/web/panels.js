// The text around the picture. Each function builds a panel, and gives a function that shows a step in it.

import { addFact, byId, element, emblem, formatted, setText, useColors } from "./dom.js";
import { FAULTS, bodyName } from "./match.js";
import { FAULT_MARKS } from "./timeline.js";

const MAX_FEED = 2000;

export function scoreboard(match) {
  const { sides, counters } = match.scene;
  const cells = sides.map((side, index) => {
    const [score, list] = [element("b", "score"), element("dl", "counters")];
    const name = element("h2", "", match.names[index]);
    name.title = `${side.name}: ${match.names[index]}`;
    byId(`side-${index}`).replaceChildren(emblem(side), element("div", "who", name, list), score);
    return [score, ...counters.slice(1).map((counter) => addFact(list, counter.name))];
  });
  return (step) => {
    setText(byId("clock"), match.clock(step));
    setText(byId("step"), `step ${step}`);
    for (const side of [0, 1]) {
      counters.forEach((counter, index) => {
        setText(cells[side][index], formatted(match.layout.counter(match.rows[step], side, index), counter));
      });
    }
  };
}

export function verdict(match) {
  return (step) => {
    byId("verdict").hidden = !match.outcome || step < match.lastStep;
    if (byId("verdict").hidden) return;
    const { winner, remark, stopped } = match.outcome;
    byId("verdict").className = winner === null ? "" : `side-${winner}`;
    setText(byId("winner"), stopped ? "No result" : winner === null ? "Draw" : `${match.names[winner]} wins`);
    const side = winner !== null && `as ${match.scene.sides[winner].name}`;
    setText(byId("remark"), [side, remark].filter(Boolean).join(", "));
  };
}

export function inspector(match, select) {
  const { layout, scene } = match;
  const { seated } = layout;
  const sideOf = (seat) => Number(seat >= seated.slots / 2);
  const buttons = Array.from({ length: seated.slots }, (_, seat) => {
    const side = sideOf(seat);
    const button = element("button", `side-${side}`, emblem(scene.sides[side]), String(seat));
    return Object.assign(button, { ariaLabel: bodyName(seated, seat), onclick: () => select(seat) });
  });
  byId("seats").replaceChildren(...buttons);
  byId("seats").style.setProperty("--columns", Math.min(5, seated.slots / 2));
  byId("state").replaceChildren();
  byId("command").replaceChildren();
  const pose = [...["x", "y"].map((name) => ({ name, decimals: scene.decimals })), { name: "angle", decimals: 2 }];
  const fields = [...pose, ...seated.fields].map((field) => [field, addFact(byId("state"), field.name)]);
  const commands = scene.commands.map((field) => [field, addFact(byId("command"), field.name)]);

  return (step, seat) => {
    buttons.forEach((button, index) => (button.ariaPressed = index === seat));
    const body = seat !== null && layout.body(match.rows[step], seated, seat);
    byId("inspected").hidden = !body;
    setText(byId("inspecting"), body ? bodyName(seated, seat) : `Pick a ${seated.name}`);
    if (!body) return;
    for (const [field, cell] of fields) {
      setText(cell, formatted(pose.includes(field) ? body[field.name] : body.field(field.name), field));
    }
    const command = match.command(step, seat);
    commands.forEach(([field, cell], index) => setText(cell, command ? formatted(command[index], field) : "–"));
    const faults = FAULTS.filter((fault) => match.health(step, sideOf(seat), fault));
    setText(byId("commanded"), faults.length ? `Command (${faults.join(", ")})` : "Command");
  };
}

export function agents(match) {
  const lines = {
    "mean ms": (totals) => (totals.ms / Math.max(1, match.lastStep - totals.late)).toFixed(1),
    "late steps": (totals) => totals.late,
    errors: (totals) => totals.errors,
    rejected: (totals) => totals.rejected,
    "drawings dropped": (_, side) => match.dropped[side],
  };
  const heads = match.scene.sides.map(({ name }, side) => element("th", `side-${side}`, name));
  const rows = Object.keys(lines).map((label) => element("tr", "", element("th", "", label), element("td", ""), element("td", "")));
  byId("agents").replaceChildren(element("tr", "", element("th", "", "Whole match"), ...heads), ...rows);
  return () => {
    Object.values(lines).forEach((line, index) => {
      match.totals.forEach((totals, side) => setText(rows[index].cells[side + 1], String(line(totals, side))));
    });
  };
}

/** The match's moments and its agents' notes. Each leads to its step. */
export function feed(match, seek) {
  const [list, items] = [byId("feed"), []];
  let [moments, notes, current] = [0, 0, null];
  list.replaceChildren();
  return (step) => {
    const fresh = [
      ...match.moments.slice(moments),
      ...match.notes.slice(notes).map((note) => ({
        ...note,
        symbol: note.kind === "error" ? FAULT_MARKS.errors : FAULT_MARKS.rejected,
        text: `${match.scene.sides[note.side].name} ${note.kind}: ${note.text}`,
      })),
    ].sort((a, b) => a.step - b.step);
    [moments, notes] = [match.moments.length, match.notes.length];
    for (const event of fresh.slice(0, MAX_FEED - items.length)) {
      const parts = [element("time", "", match.clock(event.step)), element("i", "", event.symbol), element("span", "", event.text)];
      const button = Object.assign(element("button", `side-${event.side}`, ...parts), { onclick: () => seek(event.step) });
      items.push({ step: event.step, button });
      list.append(button);
    }
    const latest = items.findLast((item) => item.step <= step)?.button ?? null;
    if (latest === current) return;
    current?.removeAttribute("aria-current");
    latest?.setAttribute("aria-current", "true");
    current = latest;
    if (!list.matches(":hover")) list.scrollTop = latest ? latest.offsetTop - list.clientHeight / 2 : 0;
  };
}

/** What stays the same all match. */
export function describe(match) {
  useColors(match.scene);
  document.body.style.setProperty("--aspect", match.scene.size[0] / match.scene.size[1]);
  document.title = match.names.join(" vs ");
  byId("facts").replaceChildren();
  const facts = { game: `${match.game}, rules ${match.rules_version}`, ...match.facts };
  for (const [name, value] of Object.entries(facts)) addFact(byId("facts"), name, value);
  const marks = match.scene.moments.filter(({ symbol }) => symbol);
  marks.push(...FAULTS.map((fault) => ({ symbol: FAULT_MARKS[fault], label: fault, side: null })));
  const key = ({ symbol, label, side }) => element("li", side === null ? "" : `side-${side}`, element("i", "", symbol), label);
  byId("legend").replaceChildren(...marks.map(key));
}
