// Builds elements. A string always becomes a text node, so nothing from a pack or a table is ever read as markup.

const SVG = "http://www.w3.org/2000/svg";

const present = (children) => children.flat(Infinity).filter((child) => child || child === 0);

function built(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name === "style") Object.assign(element.style, value);
    else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : value);
  }
  element.append(...present(children));
  return element;
}

export const html = (tag, attributes = {}, ...children) => built(document.createElement(tag), attributes, children);
export const svg = (tag, attributes = {}, ...children) =>
  built(document.createElementNS(SVG, tag), attributes, children);

export const fill = (element, ...children) => element.replaceChildren(...present(children));

// Rebuilding what has not changed would drop the keyboard's focus and the reader's place.
const drawnFrom = new WeakMap();
export function redraw(element, data, draw) {
  const key = JSON.stringify(data);
  if (drawnFrom.get(element) !== key) fill(element, draw());
  drawnFrom.set(element, key);
}

let ids = 0;
export const newId = () => `id-${++ids}`;

export const button = (label, onclick, kind = "", attributes = {}) =>
  html("button", { type: "button", class: kind, onclick, ...attributes }, label);

export function labelled(label, control) {
  control.id = newId();
  return html("div", { class: "labelled" }, html("label", { for: control.id }, label), control);
}

export const checkbox = (label, attributes) =>
  html("label", { class: "check" }, html("input", { type: "checkbox", ...attributes }), label);

export const options = (pairs) => pairs.map(([value, label]) => html("option", { value }, label));

export const table = (headings, rows, kind = "") =>
  html(
    "table",
    { class: kind },
    html(
      "thead",
      {},
      html(
        "tr",
        {},
        headings.map((heading) => html("th", { scope: "col" }, heading)),
      ),
    ),
    html(
      "tbody",
      {},
      rows.map(([first, ...cells]) =>
        html(
          "tr",
          {},
          html("th", { scope: "row" }, first),
          cells.map((cell) => html("td", {}, cell)),
        ),
      ),
    ),
  );

// The server's messages start in lower case, unless with a file's name, and put names between backticks.
export const prose = (text) =>
  text
    .replace(/^[a-z](?![^ ]*[._/]\w)/, (letter) => letter.toUpperCase())
    .split("`")
    .map((part, index) => (index % 2 ? html("code", {}, part) : part));

export const notice = (kind, ...children) => html("div", { class: `notice ${kind}` }, children);

export const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

export function dialog(title, ...children) {
  const heading = html("h2", { id: newId() }, title);
  const element = html("dialog", { "aria-labelledby": heading.id, onclose: () => element.remove() }, heading, children);
  document.body.append(element);
  element.showModal();
  return element;
}

export function announce(text) {
  document.getElementById("announcement").textContent = text;
}
