// Rounds of a ported game, played in whole steps whatever the frame rate. The port's script comes first.

import { byId, element, everyFrame, isShortcut, setText, useColors } from "./dom.js";
import { forward } from "./network.js";
import { Painter } from "./painter.js";

const REST_SECONDS = 1.6; // between a round's end and the next
const ARROWS = { ArrowUp: "▲", ArrowDown: "▼", ArrowLeft: "◀", ArrowRight: "▶" };
const PERSON = "person";

const { constants, levels, conditions } = JSON.parse(byId("data").textContent);
const game = makeGame(constants);
const menus = [byId("level-0"), byId("level-1")];
const held = new Map(); // a key of the scene, by the keyboard code or the finger that holds it down
let round, painter, tally, paused;

class Round {
  constructor() {
    const { settings, scene } = conditions[byId("condition").value];
    this.scene = scene;
    this.state = game.start(settings);
    this.players = menus.map(({ value }) => (value === PERSON ? heldAction : policyOf(levels[value])));
    this.frames = [game.frame(this.state)];
    this.time = 0; // in steps
    this.steps = 0;
    this.waiting = this.players.includes(heldAction); // for the person's first key
  }

  advance(seconds) {
    this.time += seconds / this.scene.step_seconds;
    while (this.frames.length <= this.time + 1) this.step();
  }

  step() {
    const { state, steps } = this;
    const playing = !state.over;
    game.step(state, playing && this.players.map((act, side) => act(game.observe(state, side), steps)));
    this.frames.push(game.frame(state));
    if (!playing) return;
    this.steps++;
    if (state.over) tally[state.winner ?? 2]++;
  }

  get rested() {
    return this.state.over && (this.time - this.steps) * this.scene.step_seconds > REST_SECONDS;
  }

  get message() {
    if (paused) return "Paused";
    if (this.waiting) return `You are ${this.scene.sides[this.players.indexOf(heldAction)].name}. Steer to begin.`;
    if (!this.state.over) return "";
    const menu = menus[this.state.winner];
    return !menu ? "A tie" : menu.value === PERSON ? "You win" : `${levels[menu.value].title} wins`;
  }
}

function policyOf({ bot, layers }) {
  return bot ? game.bots[bot]() : (observation) => forward(layers, observation);
}

function heldAction() {
  const actions = [...new Set(held.values())].map((index) => round.scene.keys[index].action);
  return round.scene.commands.map((_, at) => actions.reduce((sum, action) => sum + action[at], 0));
}

function newRound() {
  [round, paused] = [new Round(), false];
}

function newContest() {
  tally = [0, 0, 0];
  newRound();
  painter = new Painter(byId("arena"), round.scene);
  byId("pad").hidden = !round.waiting;
}

function hold(by, key) {
  held.set(by, key);
  if (!byId("pad").hidden) round.waiting = paused = false;
}

function show() {
  const { scene, state, steps, message, waiting } = round;
  painter.paint(round.frames, round.time, { selected: waiting ? round.players.indexOf(heldAction) : null });
  tally.forEach((count, at) => setText(byId(`tally-${at}`), String(count)));
  setText(byId("clock"), ((scene.max_steps - steps) * scene.step_seconds).toFixed(1));
  setText(byId("pause"), paused ? "Resume" : "Pause");
  setText(byId("message"), message);
  byId("message").className = state.over && !paused ? `side-${state.winner}` : "";
}

function animate(seconds) {
  if (!paused && !round.waiting && !document.hidden) round.advance(seconds * byId("speed").value);
  if (round.rested) newRound();
  show();
}

function padButton({ label, codes }, index) {
  const button = element("button", "", ARROWS[codes[0]] ?? "", element("small", "", label));
  button.setAttribute("aria-label", label);
  button.onpointerdown = (event) => hold(event.pointerId, index);
  button.oncontextmenu = (event) => event.preventDefault();
  return button;
}

function press(event) {
  if (isShortcut(event)) return;
  // A control that was reached by the keyboard keeps the keys that work it.
  if (event.target.matches("select") || (event.code === "Space" && event.target.matches("button"))) return;
  const key = round.scene.keys.findIndex(({ codes }) => codes.includes(event.code));
  const button = { Space: byId("pause"), KeyR: byId("again") }[event.code];
  if (key >= 0 && !byId("pad").hidden) hold(event.code, key);
  else if (!button) return;
  else if (!event.repeat) button.click();
  event.preventDefault();
}

for (const [side, menu] of menus.entries()) {
  menu.onchange = () => {
    if (menu.value === PERSON && menus[1 - side].value === PERSON) menus[1 - side].value = levels.length - 1;
    newContest();
  };
}
byId("condition").onchange = newContest;
byId("pause").onclick = () => (paused = !paused);
byId("again").onclick = newRound;
addEventListener("change", ({ target }) => target.blur());
addEventListener("click", ({ detail, target }) => detail && target.closest("button")?.blur());
addEventListener("keydown", press);
addEventListener("keyup", ({ code }) => held.delete(code));
for (const type of ["pointerup", "pointercancel"]) addEventListener(type, ({ pointerId }) => held.delete(pointerId));
addEventListener("blur", () => held.clear());

newContest();
useColors(round.scene);
byId("pad").append(...round.scene.keys.map(padButton));
everyFrame(animate);
