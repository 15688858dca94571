// The page: it opens the replay inside it, a live match, or a file that is dropped on it.

import { connectControls } from "./controls.js";
import { byId, everyFrame, setText } from "./dom.js";
import { watchLive } from "./live.js";
import { Player } from "./player.js";
import { fromBase64, readReplay } from "./replay.js";

let onPage = null;

function show(match) {
  byId("problem").hidden = true;
  byId("viewer").hidden = false;
  return (onPage = new Player(match));
}

function fail(message) {
  onPage = null;
  byId("viewer").hidden = true;
  byId("problem").hidden = false;
  setText(byId("reason"), message);
}

async function openFile(file, link = "") {
  try {
    show(await readReplay(file)).follow(link);
  } catch (error) {
    fail(error.message);
  }
}

function animate(seconds) {
  if (!onPage) return;
  try {
    onPage.advance(seconds);
    onPage.render();
    onPage.renderedAt = performance.now();
  } catch (error) {
    fail("Cannot play this file: it is damaged.");
    throw error;
  }
}

connectControls(() => onPage);
byId("file").onchange = ({ target }) => target.files[0] && openFile(target.files[0]);
addEventListener("dragover", (event) => event.preventDefault());
addEventListener("drop", (event) => {
  event.preventDefault();
  if (event.dataTransfer.files[0]) openFile(event.dataTransfer.files[0]);
});
everyFrame(animate);

if (document.body.dataset.live) watchLive(document.body.dataset.live, show, fail);
else openFile(fromBase64(byId("replay")?.textContent ?? ""), location.hash);
