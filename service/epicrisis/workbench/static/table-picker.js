// Loads a table of patients, which the editor and the space share.

import { button, counted, fill, html, notice, prose } from "./dom.js";

export function tablePicker(session) {
  const element = html("div", { class: "table-picker" });
  const fault = html("div", { role: "alert" });
  const input = html("input", { type: "file", class: "unseen", accept: ".csv,.tsv,.xlsx", onchange: load });
  const chooser = html("label", { class: "button" });
  const caption = html("span");
  const loaded = html("div", { class: "loaded" });
  const close = button("Close", () => session.loadTable(null), "quiet", { "aria-label": "Close the table" });

  async function load() {
    const [file] = input.files;
    fill(fault);
    fill(caption, "Reading…");
    await session.loadTable(file).catch((error) => fill(fault, notice("error", prose(error.message))));
    input.value = "";
    draw();
  }

  function draw() {
    const { table } = session;
    fill(caption, table ? "Load another" : "Load a table");
    fill(
      loaded,
      table && [
        html("strong", {}, table.name),
        ` ${counted(table.rows, "row")}`,
        table.notes.map((note) => html("p", { class: "muted" }, prose(note), ".")),
      ],
    );
    close.hidden = !table;
  }

  chooser.append(input, caption);
  element.append(loaded, html("div", { class: "row" }, chooser, close), fault);
  session.addEventListener("table", draw);
  draw();
  return element;
}
