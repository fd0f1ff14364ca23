// What the unsaved edits change, against the saved pack: in words, and for the patients of a loaded table.

import { ask, latest } from "../api.js";
import { button, counted, fill, html, notice, prose } from "../dom.js";
import { tablePicker } from "../table-picker.js";

const shift = (title, before, after) => html("span", {}, `${title}: ${before} → `, html("strong", {}, after));

function patientsChanged({ patients, changed, refused, counts, listed }, session) {
  const count = ([title, before, after, count]) =>
    html("li", { class: "heading moved" }, shift(title, before, after), count.toLocaleString("en"));
  const patient = ({ who, patient, shifts }) =>
    html(
      "li",
      { class: "moved" },
      html(
        "p",
        { class: "heading" },
        html("strong", {}, who),
        button("Try", () => session.tryPatient(patient), "link", { "aria-label": `Try the patient: ${who}` }),
      ),
      shifts.map(([title, before, after, why]) =>
        html("p", {}, shift(title, before, after), " ", why && html("span", { class: "muted" }, prose(why))),
      ),
    );
  return [
    html(
      "p",
      {},
      html("strong", {}, `${changed.toLocaleString("en")} of ${counted(patients, "patient")}`),
      " would change.",
      refused > 0 && ` Both versions refuse ${refused}.`,
    ),
    html("ul", {}, counts.map(count)),
    changed > 0 &&
      html(
        "details",
        {},
        html("summary", {}, listed.length < changed ? `The first ${listed.length} of them` : "Who they are"),
        html("ul", {}, listed.map(patient)),
      ),
  ];
}

export function changesPanel(session) {
  const [edits, patients] = [html("div"), html("div", { class: "stack" })];
  const said = (text) => html("p", { class: "muted" }, text);
  let loads = false;
  let compared;

  const compare = latest(async () => {
    const state = JSON.stringify([loads, session.drafts, session.files, session.table]);
    if (state === compared) return; // a large table takes seconds
    compared = state;
    const hint = said(
      session.table ? "No patient changes." : "Load a table to see which of its patients your edits change.",
    );
    if (!session.edited || !loads) {
      fill(edits, said(session.edited ? "They will show once the pack loads." : "There are no unsaved edits."));
      return fill(patients, !session.table && hint);
    }
    if (session.table) fill(patients, said("Comparing…"));
    try {
      const found = await ask("changes", { ...session.draft, table: session.table?.token });
      fill(
        edits,
        found.edits.length
          ? html(
              "ul",
              { class: "stack" },
              found.edits.map((text) => html("li", {}, prose(text))),
            )
          : said("Nothing changes in the rules."),
      );
      fill(patients, found.table ? patientsChanged(found.table, session) : hint);
    } catch (error) {
      compared = null;
      fill(edits, notice("caution", prose(error.message)));
      fill(patients);
    }
  });

  const element = html(
    "div",
    { class: "stack review" },
    html("section", {}, html("h2", {}, "Changes"), edits),
    html("section", {}, html("h2", {}, "Patients who change"), tablePicker(session), patients),
  );
  session.addEventListener("table", () => element.isConnected && compare());
  function update(packLoads) {
    loads = packLoads;
    compare();
  }
  return { element, update };
}
