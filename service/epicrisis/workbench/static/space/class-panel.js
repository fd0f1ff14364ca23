// The numbers and shapes of one class, for those who would rather type than drag.

import { button, fill, html, labelled, options, prose } from "../dom.js";
import { SHAPES, addShape, kindOf, partsOf, removal } from "./drawing.js";

export function classPanel(board) {
  const chooser = html("select", { onchange: () => board.choose(Number(chooser.value)) });
  const kinds = html("select", { "aria-label": "Kind of shape" }, options(SHAPES.map((kind) => [kind, kind])));
  const parts = html("div", { class: "stack" });
  let followers = [];

  const edit = (change) => () => {
    board.begin();
    change();
    board.reformed();
    if (document.activeElement === document.body) chooser.focus(); // the button that was pressed has gone
  };

  function number(holder, key, label) {
    const box = html("input", { type: "number", step: "any", "aria-label": label });
    box.addEventListener("change", () => {
      if (Number.isNaN(box.valueAsNumber)) return (box.value = holder[key]);
      board.begin();
      holder[key] = box.valueAsNumber;
      board.retyped();
    });
    followers.push(() => (box.value = holder[key]));
    return box;
  }

  function curve(part, along) {
    if (part.points) {
      const pair = (point, index) => [
        number(point, 0, `${along}, point ${index + 1}`),
        number(point, 1, `Degree at point ${index + 1} of ${along}`),
      ];
      return html(
        "div",
        { class: "pairs" },
        html("span", {}, along),
        html("span", {}, "Degree"),
        part.points.map(pair),
      );
    }
    const kind = ["triangle", "trapezoid", "gaussian", "sigmoid"].find((each) => part[each]);
    const boxes = Object.keys(part[kind]).map((key) => number(part[kind], key, `${kind} over ${along}: ${key}`));
    return html("div", { class: "pairs" }, html("span", {}, along), html("span", {}, kind), boxes);
  }

  function draw(titles) {
    const { drawing, chosen, classes } = board;
    const membership = drawing.memberships[chosen];
    const shape = (part) => (each, index) => {
      const [name, remove] = [`${kindOf(each)} ${index + 1}`, removal(membership, part, each)];
      return html(
        "p",
        { class: "heading" },
        prose(name),
        remove && button("Remove", edit(remove), "link", { "aria-label": `Remove ${name}` }),
      );
    };
    const part = (each) =>
      html(
        "div",
        {},
        each.near?.map(shape(each)),
        curve(each, each.near ? "Distance" : titles[each.over === "y1" ? 0 : 1]),
      );
    const first = () => (drawing.priority = [chosen, ...drawing.priority.filter((each) => each !== chosen)]);
    followers = [];
    fill(chooser, options([...classes.entries()]));
    chooser.value = chosen;
    fill(
      parts,
      partsOf(membership).map(part),
      labelled("Trust: the highest degree it can have", number(drawing.trusts, chosen, "Trust")),
      html(
        "p",
        { class: "muted" },
        `A tie goes to ${drawing.priority.map((index) => classes[index]).join(", then ")}. `,
        drawing.priority[0] !== chosen && button("Put this class first", edit(first), "link"),
      ),
    );
    follow();
  }

  const follow = () => followers.forEach((each) => each());
  const add = button(
    "Add the shape",
    edit(() => addShape(board.drawing, board.chosen, kinds.value, board.frame())),
  );
  return {
    element: html(
      "div",
      { class: "stack" },
      labelled("Class", chooser),
      html("div", { class: "row joined" }, kinds, add),
      parts,
    ),
    draw,
    follow,
  };
}
