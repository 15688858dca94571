// The mouse, touch and keyboard.

import { byId, isShortcut, setText } from "./dom.js";

/** `current` gives the player that is on the page, if any. */
export function connectControls(current) {
  const stride = (player, event) => (event.shiftKey ? Math.round(1 / player.match.scene.step_seconds) : 1);
  const back = (player, event) => player.stopAt(player.step - stride(player, event));
  const forward = (player, event) => player.stopAt(player.step + stride(player, event));
  const keys = {
    " ": (player) => player.toggle(),
    arrowleft: back,
    arrowright: forward,
    home: (player) => player.seek(0),
    end: (player) => player.seek(Infinity),
    "-": () => changeSpeed(-1),
    "+": () => changeSpeed(1),
    "=": () => changeSpeed(1),
    1: (player) => player.toggleDrawings(0),
    2: (player) => player.toggleDrawings(1),
    f: (player) => player.toggleFollowing(),
    l: copyLink,
    escape: (player) => player.select(null),
  };
  const on = (target, type, act) => target.addEventListener(type, (event) => current() && act(current(), event));

  on(window, "keydown", (player, event) => {
    const act = keys[event.key.toLowerCase()];
    const pressesControl = event.key === " " && event.target.matches("button, summary, select");
    if (!act || pressesControl || event.defaultPrevented || isShortcut(event)) return;
    event.preventDefault();
    act(player, event);
  });
  // After a click, Space should play and pause rather than press the same button again.
  on(window, "click", (_, event) => event.detail && event.target.closest("button, summary")?.blur());
  on(byId("speed"), "change", (_, event) => event.target.blur());
  on(window, "hashchange", (player) => player.follow(location.hash));
  on(byId("play"), "click", (player) => player.toggle());
  on(byId("back"), "click", back);
  on(byId("forward"), "click", forward);
  on(byId("follow"), "click", (player) => player.toggleFollowing());
  on(byId("link"), "click", copyLink);
  on(byId("scrubber"), "input", (player, event) => player.stopAt(event.target.valueAsNumber));
  on(byId("arena"), "click", (player, event) => player.select(player.painter.pick(event)));
  on(byId("arena"), "pointermove", (player, event) => {
    event.target.classList.toggle("pickable", player.painter.pick(event) !== null);
  });
}

function changeSpeed(places) {
  const menu = byId("speed");
  menu.selectedIndex = Math.max(0, Math.min(menu.length - 1, menu.selectedIndex + places));
}

async function copyLink(player) {
  player.stopAt(player.step);
  player.render();
  history.replaceState(null, "", player.link);
  try {
    await navigator.clipboard.writeText(location.href);
    setText(byId("link"), "Copied");
  } catch {
    setText(byId("link"), "In the address bar");
  }
}
