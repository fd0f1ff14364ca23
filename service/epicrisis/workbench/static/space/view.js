// Draw a classification space on a labelled table. The shapes follow the pointer at once, and the figures follow them.

import { afterPause, ask, latest } from "../api.js";
import { announce, button, fill, html, notice, prose } from "../dom.js";
import { classPanel } from "./class-panel.js";
import { figures, inWords } from "./figures.js";
import { plane } from "./plane.js";
import { saveDialog } from "./save-dialog.js";
import { setup, step } from "./setup.js";

const SPEAKING_PAUSE = 700;
const HELP =
  "Drag a handle, or reach it with Tab and use the arrow keys; Shift takes longer steps. " +
  "Double-click a side, or press Enter, to add a corner. Double-click a corner, or press Delete, to remove it.";

const introduction = () =>
  html(
    "section",
    { class: "empty" },
    html("h1", {}, "Draw a classification space"),
    html(
      "p",
      {},
      "Load a table with a row for each patient and a column for their known class. Two axes put every patient on a plane, and you shape each class's zone while its sensitivity and specificity follow.",
    ),
    html(
      "p",
      { class: "muted" },
      "CSV, TSV or XLSX. The table is held in memory only, until you close it or this page.",
    ),
  );

export function spaceView(session) {
  const stage = html("div", { class: "stage" }, introduction());
  const [scores, message] = [html("div", { class: "scores" }), html("div", { role: "status", class: "message" })];
  const history = [];
  let space = null; // the cohort and the axes, as the server is told them
  let placed; // where the axes put the patients
  let surface; // the plane that shows them
  let scored;
  let suggested; // a name for it
  let saved;

  const board = {
    drawing: null,
    classes: [],
    chosen: 0,
    undoButton: button("Undo", undo, "quiet"),
    frame: () => surface.frame(),
    begin() {
      if (history.at(-1) !== JSON.stringify(board.drawing)) history.push(JSON.stringify(board.drawing));
    },
    moved() {
      session.drawingUnsaved = true;
      panel.follow();
      score();
    },
    retyped() {
      surface.reform();
      board.moved();
    },
    reformed() {
      panel.draw(placed.titles);
      board.retyped();
    },
    reframed: () => score(),
    choose(index) {
      board.chosen = index;
      panel.draw(placed.titles);
      surface.reform();
    },
  };
  const panel = classPanel(board);
  const shapes = step(3, "Shapes", panel.element, html("p", { class: "muted" }, HELP));
  const saveButton = button(
    "Save the space",
    () => saveDialog(session, { ...space, drawing: board.drawing }, suggested, saved, afterSaving),
    "primary",
  );
  const speak = afterPause(SPEAKING_PAUSE, () =>
    announce(`${document.activeElement.dataset.place ?? ""} ${inWords(scored, board.classes)}`),
  );

  const score = latest(async (outdated) => {
    const asked = surface;
    if (!asked) return;
    try {
      const answer = await ask("space/score", { ...space, drawing: board.drawing, frame: surface.frame() });
      if (asked !== surface) return;
      scored = answer;
    } catch (error) {
      scores.hidden = saveButton.disabled = true;
      return fill(message, notice("error", prose(error.message)));
    }
    scores.hidden = saveButton.disabled = false;
    if (session.drawingUnsaved) fill(message);
    surface.show(scored);
    fill(scores, figures(scored, board.classes, placed));
    if (!outdated()) speak();
  });

  function undo() {
    while (history.at(-1) === JSON.stringify(board.drawing)) history.pop();
    if (!history.length) return;
    board.drawing = JSON.parse(history.pop());
    board.reformed();
  }

  async function start(cohort, how, columns) {
    if (!session.mayDropDrawing()) return;
    const { axes, drawing } = await ask("space/start", { ...cohort, ...how });
    placed = await ask("space/place", { ...cohort, axes });
    if (how.existing || cohort.pack !== space?.pack || cohort.label !== space?.label) saved = null;
    space = { ...cohort, axes };
    suggested = columns.name;
    history.length = 0;
    session.drawingUnsaved = false;
    Object.assign(board, { drawing, classes: columns.classes });
    surface = plane(placed, board);
    shapes.hidden = false;
    fill(message);
    fill(
      stage,
      html("h1", { class: "unseen" }, "The space"),
      surface.element,
      html("aside", { class: "verdict", "aria-label": "Figures" }, scores, message, saveButton),
    );
    board.choose(0);
    scores.hidden = true;
    await score();
  }

  function afterSaving(result) {
    saved = result;
    session.drawingUnsaved = false;
    session.tell("save");
    session.refresh();
    const go = (label, view, place) => button(label, () => session.go(view, place, result.pack), "link");
    fill(
      message,
      notice(
        "good",
        html("p", {}, `Saved as ${result.path}.`),
        html(
          "p",
          { class: "row" },
          go("Try a patient", "patient", result.name),
          go("Edit the file", "edit", { file: result.file }),
        ),
      ),
    );
    message.scrollIntoView({ block: "nearest" });
  }

  function cleared() {
    space = surface = null;
    shapes.hidden = true;
    session.drawingUnsaved = false;
    fill(stage, introduction());
  }

  // The pack may have been edited meanwhile, and the axes with it.
  async function show() {
    if (!space) return;
    const now = await ask("space/place", space);
    if (JSON.stringify(now) === JSON.stringify(placed)) return;
    const old = surface;
    placed = now;
    surface = plane(placed, board);
    old.element.replaceWith(surface.element);
    board.choose(board.chosen);
    score();
  }

  function shortcut(event) {
    if (event.key === "z" && (event.ctrlKey || event.metaKey) && !event.target.matches("input")) undo();
  }

  const sidebar = html(
    "section",
    { class: "pane sidebar stack", "aria-label": "Choices" },
    setup(session, start, cleared),
    shapes,
  );
  return { element: html("div", { class: "space", onkeydown: shortcut }, sidebar, stage), show };
}
