// The choice of pack and view. The address holds those two, and never a patient.

import { Refusal, ask, latest } from "./api.js";
import { button, fill, html, options, prose } from "./dom.js";
import { editView } from "./edit/view.js";
import { mapView } from "./map.js";
import { modelsView } from "./models.js";
import { patientView } from "./patient/view.js";
import { Session } from "./session.js";
import { spaceView } from "./space/view.js";

// A view is made from a session, and gives {element, show}. One `fromOutline` is made again when the pack changes.
const VIEWS = {
  patient: { title: "Patient", make: patientView, fromOutline: true },
  map: { title: "Map", make: mapView, fromOutline: true },
  models: { title: "Models", make: modelsView, fromOutline: true },
  edit: { title: "Edit", make: editView },
  space: { title: "Space", make: spaceView },
};

const [main, nav, chooser, failure] = ["main", "nav", "#pack", "#failure"].map((each) => document.querySelector(each));
const workspace = {};
const sessions = new Map();
const views = new Map();
let wanted = {}; // the pack and the view to show, and a place in it
let onShow = null; // a session

const address = (pack, view) => `#${encodeURIComponent(pack)}/${view}`;

function go(view = wanted.view, place, pack = wanted.pack) {
  wanted = { pack, view, place };
  if (location.hash !== address(pack, view)) history.pushState(null, "", address(pack, view));
  return show();
}

function followAddress() {
  const [pack, view] = location.hash.slice(1).split("/").map(decodeURIComponent);
  wanted = { pack, view: Object.hasOwn(VIEWS, view) ? view : "patient" };
  return show();
}

async function listPacks() {
  Object.assign(workspace, await ask("packs"));
  const shared = (title) => workspace.packs.filter((pack) => pack.title === title).length > 1;
  const choice = ({ name, title }) => [name, shared(title) ? `${name}: ${title}` : title];
  const group = (label, packs) => packs.length > 0 && html("optgroup", { label }, options(packs.map(choice)));
  fill(
    chooser,
    group(
      "Your packs",
      workspace.packs.filter((pack) => !pack.bundled),
    ),
    group(
      "Bundled packs",
      workspace.packs.filter((pack) => pack.bundled),
    ),
  );
  chooser.value = wanted.pack;
  document.getElementById("research").hidden = !workspace.research;
}

function sessionOf(pack) {
  if (!sessions.has(pack)) {
    const session = new Session(pack, workspace, go);
    session.addEventListener("edit", markUnsaved);
    session.addEventListener("save", listPacks);
    sessions.set(pack, session);
  }
  return sessions.get(pack);
}

function viewOf(session, name) {
  const { make, fromOutline } = VIEWS[name];
  if (fromOutline && !session.outline) return doesNotLoad();
  const key = address(session.pack, name);
  if (!views.has(key) || (fromOutline && views.get(key).outline !== session.outline)) {
    views.set(key, { ...make(session), outline: session.outline });
  }
  return views.get(key);
}

function doesNotLoad() {
  const element = html(
    "section",
    { class: "empty" },
    html("h1", {}, "This pack has errors"),
    html("p", {}, "It cannot decide until they are put right. The editor shows each one beside its line."),
    button("Show the errors", () => go("edit"), "primary"),
  );
  return { element };
}

function markUnsaved() {
  nav.querySelector("[data-view=edit] .unsaved").hidden = !sessionOf(wanted.pack).edited;
}

const show = latest(async (outdated) => {
  if (!workspace.packs?.some((pack) => pack.name === wanted.pack)) await listPacks();
  if (!workspace.packs.some((pack) => pack.name === wanted.pack)) wanted.pack = workspace.packs[0].name;
  const session = sessionOf(wanted.pack);
  main.inert = session !== onShow; // what is typed meanwhile would go to the pack that is being left
  await session.refresh().finally(() => (main.inert = false));
  if (outdated()) return;
  const { pack, view, place } = wanted;
  wanted.place = undefined;
  onShow = session;
  chooser.value = pack;
  document.title = `${VIEWS[view].title}: ${session.outline?.title ?? pack} – Epicrisis workbench`;
  for (const link of nav.children) {
    link.href = address(pack, link.dataset.view);
    link.ariaCurrent = link.dataset.view === view ? "page" : null;
  }
  markUnsaved();
  failure.hidden = true;
  const shown = viewOf(session, view);
  if (main.firstChild !== shown.element) fill(main, shown.element);
  shown.show?.(place);
});

const unsaved = () => html("span", { class: "unsaved", hidden: true }, "unsaved");
fill(
  nav,
  Object.entries(VIEWS).map(([view, { title }]) =>
    html("a", { "data-view": view }, title, view === "edit" && unsaved()),
  ),
);
chooser.addEventListener("change", () => go(wanted.view, undefined, chooser.value));
addEventListener("hashchange", followAddress);
addEventListener("focus", show); // another editor may have changed the files meanwhile
addEventListener("beforeunload", (event) => {
  if ([...sessions.values()].some((session) => session.edited || session.drawingUnsaved)) event.preventDefault();
});
addEventListener("pagehide", () => {
  for (const { table } of sessions.values()) ask("forget", { table: table?.token }, { keepalive: true });
});
addEventListener("unhandledrejection", (event) => {
  if (event.reason instanceof Refusal) event.preventDefault();
  fill(
    failure,
    html("p", {}, prose(event.reason.message)),
    button("Dismiss", () => (failure.hidden = true)),
  );
  failure.hidden = false;
});
followAddress();
