// Building the page. Strings only ever become text nodes, because names and errors come from entrants.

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
