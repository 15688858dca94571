// What the pages share. Strings only ever become text nodes, because names and errors come from entrants.

const LONGEST_FRAME_SECONDS = 0.25;

export const byId = (id) => document.getElementById(id);

export function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

/** Writing the same text again would end a person's selection of it. */
export function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

/** Call `act` for each frame of the screen, with the seconds since the last. A long gap counts as a short one. */
export function everyFrame(act) {
  const frame = (now, before = now) => {
    requestAnimationFrame((next) => frame(next, now));
    act(Math.min((now - before) / 1000, LONGEST_FRAME_SECONDS));
  };
  requestAnimationFrame(frame);
}

/** Whether a key press belongs to the browser. */
export const isShortcut = (event) => event.ctrlKey || event.metaKey || event.altKey;

export function useColors({ sides }) {
  sides.forEach(({ color }, side) => document.body.style.setProperty(`--side-${side}`, color));
}

export function emblem(side) {
  const svg = byId("emblem").content.firstElementChild.cloneNode(true);
  svg.firstElementChild.setAttribute("points", side.emblem.join(" "));
  return svg;
}

/** Add a labelled value to a description list, and give the value's element. */
export function addFact(list, label, value = "") {
  const cell = element("dd", "", value);
  list.append(element("div", "", element("dt", "", label), cell));
  return cell;
}

export function formatted(value, { decimals, flag }) {
  if (flag) return value > 0 ? "yes" : "no";
  return value.toFixed(decimals).replace("-", "−");
}
