// A match that arrives from `live.py`, and a person's keys on their way back.

import { byId, element, isShortcut, setText } from "./dom.js";
import { DRAWING_COLUMNS, Match, bodyName } from "./match.js";

const GRACE_MS = 700; // after a match, before a person's keys begin to work its replay

/** `open` puts a match on the page and gives its player. */
export function watchLive(address, open, say) {
  const socket = new WebSocket(address);
  let match, seat, player;
  say("Waiting for the agents to get ready…");
  socket.onmessage = ({ data }) => {
    const message = JSON.parse(data);
    if (message.header) {
      [match, seat] = [new Match(message.header), message.seat];
    } else if (message.row) {
      extend(match, message);
      if (!player) {
        player = open(match);
        if (seat !== null) takeSeat(socket, player, seat);
      }
      // A page that has just opened, or was hidden, joins the match where it is now.
      const stale = performance.now() - (player.renderedAt ?? -Infinity) > 250;
      if (player.playing && (stale || seat !== null)) player.seek(Math.max(player.time, match.lastStep - 2));
    } else {
      match.outcome = message.outcome;
    }
  };
  socket.onclose = () => {
    if (!match) return say("The match has ended, or was stopped.");
    match.outcome ??= { winner: null, remark: "The match was stopped before its end.", stopped: true };
    byId("prompt").hidden = true;
    document.body.classList.remove("flying");
  };
}

function extend(match, { row, drawings, styles, notes, dropped }) {
  match.styles.push(...styles);
  match.notes.push(...notes);
  match.dropped = dropped;
  for (let at = 0; at < drawings.length; at += DRAWING_COLUMNS) match.addDrawing(drawings.slice(at, at + DRAWING_COLUMNS));
  match.addRow(Float32Array.from(row));
}

function takeSeat(socket, player, seat) {
  const [{ keys }, held] = [player.match.scene, new Set()];
  const keyName = (code) => code.replace(/^Key|^Arrow/, "");
  const hint = ({ label, codes }) => element("li", "", ...codes.map((code) => element("kbd", "", keyName(code))), label);
  byId("keys").replaceChildren(...[...keys, { label: "pause", codes: ["KeyP"] }].map(hint));
  setText(byId("you"), `You are ${bodyName(player.match.layout.seated, seat)}, circled. Press a key to go.`);
  document.body.classList.add("flying");
  player.select(seat);

  let [running, endedAt] = [false, Infinity];
  socket.addEventListener("close", () => (endedAt = performance.now()));
  const run = (wanted) => {
    if (socket.readyState !== WebSocket.OPEN) return;
    running = wanted;
    byId("prompt").hidden = running;
    const down = [...keys.keys()].filter((index) => keys[index].codes.some((code) => held.has(code)));
    socket.send(JSON.stringify({ running, keys: down }));
  };
  const press = (event) => {
    const over = performance.now() - endedAt > GRACE_MS && !held.has(event.code);
    if (over || isShortcut(event)) return;
    const steers = keys.some(({ codes }) => codes.includes(event.code));
    if (!steers && event.code !== "KeyP") return;
    event.preventDefault();
    if (event.repeat || socket.readyState !== WebSocket.OPEN) return;
    held.add(event.code);
    player.playing = true;
    run(steers || !running);
  };
  addEventListener("keydown", press, { capture: true });
  addEventListener("keyup", (event) => held.delete(event.code) && run(running));
  addEventListener("blur", () => {
    held.clear();
    run(false);
  });
  run(false);
}
