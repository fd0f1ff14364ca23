// The choices that come before any drawing: the label, how to read the columns, and the two axes.

import { ask } from "../api.js";
import { checkbox, counted, fill, html, labelled, newId, notice, options, prose } from "../dom.js";
import { tablePicker } from "../table-picker.js";

const STARTS = [
  ["axes", "Boundaries across the axes"],
  ["polygons", "A region for each class"],
  ["skeletons", "A line along each class"],
  ["points", "A point for each class"],
];

export const step = (number, title, ...children) =>
  html(
    "details",
    { class: "step", open: true },
    html("summary", {}, html("span", { class: "number" }, number), title),
    html("div", { class: "stack" }, children),
  );

// `start(cohort, how)` is called with what was chosen, and `cleared()` when the table has gone.
export function setup(session, start, cleared) {
  const [label, target, method] = [read, read, drawAxes].map((onchange) => html("select", { onchange }));
  const shapes = html("select", {}, options(STARTS));
  const [choices, details, fault] = [
    html("div", { class: "stack" }),
    html("div", { class: "stack" }),
    html("div", { role: "alert" }),
  ];
  const startButton = html("button", { class: "primary" }, "Show the space");
  const shapesField = labelled("Start with", shapes);
  const form = html(
    "form",
    { class: "stack", onsubmit: submit },
    labelled("Choose them by", method),
    details,
    shapesField,
    startButton,
  );
  const source = step(1, "Table", tablePicker(session), choices);
  const axes = step(2, "Axes", form);
  let columns;

  const cohort = () => ({ table: session.table.token, label: label.value, pack: target.value });
  const report = (error) => fill(fault, notice("error", prose(error.message)));

  async function tableChanged() {
    const { table, outline, pack, workspace } = session;
    source.open = axes.hidden = true;
    fill(fault);
    fill(choices);
    cleared();
    if (!table) return;
    if (!table.labels.length)
      return fill(fault, notice("error", "No column can be the label: one must hold from 2 to 8 different values."));
    fill(label, options(table.labels.map((heading) => [heading, heading])));
    fill(
      target,
      options([...(outline ? [[pack, outline.title]] : []), ...(workspace.is_pack ? [] : [["", "A new pack"]])]),
    );
    fill(choices, labelled("The column with each patient's class", label), labelled("The space belongs to", target));
    label.value = table.labels.at(-1); // those that are no input of the pack come last
    await read();
    if (columns && !columns.known && !workspace.is_pack && target.value) {
      target.value = "";
      await read();
    }
  }

  async function read() {
    fill(fault);
    axes.hidden = true;
    columns = await ask("space/columns", cohort()).catch(report);
    axes.hidden = !columns;
    if (!columns) return;
    const existing = columns.spaces.map(([name, title]) => [`space:${name}`, `Taking the pack's own: ${title}`]);
    fill(
      method,
      options([
        ["linear", "Fitting sums of the columns"],
        ["quadratic", "Fitting sums and products"],
        ["pick", "Picking two values"],
        ...existing,
      ]),
    );
    drawAxes();
  }

  function drawAxes() {
    const list = html("datalist", { id: newId() }, options(columns.numbers));
    const axis = (title, index) =>
      labelled(
        title,
        html("input", {
          name: "axes",
          list: list.id,
          required: true,
          autocomplete: "off",
          spellcheck: "false",
          value: columns.numbers[index]?.[0],
        }),
      );
    const feature = ({ name, title, gaps, usual }) =>
      checkbox([title, gaps > 0 && html("span", { class: "muted" }, counted(gaps, "gap"))], {
        name: "features",
        value: name,
        checked: usual,
      });
    shapesField.hidden = method.value.startsWith("space:");
    if (shapesField.hidden) fill(details);
    else if (method.value !== "pick")
      fill(
        details,
        html(
          "fieldset",
          { class: "features" },
          html("legend", {}, "From these columns"),
          columns.features.map(feature),
        ),
      );
    else {
      const hint = html("p", { class: "muted" }, "Each is a column, a finding or a formula of them.");
      fill(details, ["Across", "Up"].map(axis), list, hint, checkbox("Put both on one scale", { name: "rescaled" }));
    }
  }

  async function submit(event) {
    event.preventDefault();
    const entered = new FormData(form);
    const how = shapesField.hidden
      ? { existing: method.value.replace("space:", "") }
      : {
          shapes: shapes.value,
          features: entered.getAll("features"),
          quadratic: method.value === "quadratic",
          axes: method.value === "pick" ? entered.getAll("axes") : null,
          rescaled: entered.has("rescaled"),
        };
    if (startButton.ariaDisabled) return;
    fill(fault);
    fill(Object.assign(startButton, { ariaDisabled: "true" }), "Working…");
    await start(cohort(), how, columns).then(() => (source.open = false), report);
    fill(Object.assign(startButton, { ariaDisabled: null }), "Show the space");
  }

  session.addEventListener("table", tableChanged);
  queueMicrotask(tableChanged);
  return [source, axes, fault];
}
