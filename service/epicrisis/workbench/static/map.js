// The pack's findings as a graph: each stands to the right of all that it uses.

import { button, checkbox, fill, html, notice, svg } from "./dom.js";
import { deciding } from "./patient/deciding.js";
import { findingCard } from "./patient/finding.js";
import { NODE, curve, layout, sourcesAmong } from "./pictures/graph.js";

const MOST_SHOWN_AT_FIRST = 45;

export function mapView(session) {
  const { inputs, findings } = session.outline;
  const definitions = { ...inputs, ...findings };
  const small = Object.keys(definitions).length <= MOST_SHOWN_AT_FIRST;
  const showing = { working: true, inputs: small };
  const graph = html("div", { class: "graph" });
  const detail = html("aside", { class: "pane", "aria-label": "The chosen finding" });
  const cards = new Map();
  const decide = deciding(
    session,
    detail,
    () => cards,
    (latest) => {
      answers = latest;
      mark();
    },
  );
  let nodes, edges, sources, chosen;
  let answers = {};

  function choose(name) {
    if (!findings[name]) return session.go("patient", name);
    const change = (changed) => {
      Object.assign(session.inputs, changed);
      decide();
    };
    const card = findingCard(name, session, { reveal: choose, change, toggled: decide });
    cards.clear();
    cards.set(name, card);
    chosen = name;
    fill(detail, card.element);
    card.element.open = true;
  }

  function mark() {
    const behind = new Set([chosen]);
    for (const name of behind) for (const used of sources.get(name) ?? []) behind.add(used);
    for (const [name, node] of nodes) {
      const found = answers.findings?.[name] ?? answers.inputs?.[name];
      node.dataset.status = found?.status ?? "";
      node.ariaCurrent = name === chosen ? "true" : null;
      node.classList.toggle("behind", behind.has(name));
      fill(node.lastChild, found?.answer, findings[name]?.evidence === "simulated" && " (simulated)");
    }
    for (const [edge, user] of edges) edge.classList.toggle("behind", behind.has(user));
    if (answers.refused) fill(detail, notice("error", "The patient was refused. Put that right under Patient."));
    else if (chosen && !detail.querySelector(".finding")) choose(chosen);
  }

  function draw() {
    const wanted = (name) => (inputs[name] ? showing.inputs : showing.working || !findings[name].working);
    sources = sourcesAmong(new Set(Object.keys(definitions).filter(wanted)), definitions);
    const places = layout(sources);
    const node = (name, [left, top]) =>
      button(
        [html("span", {}, definitions[name].title), html("strong")],
        () => choose(name),
        inputs[name] ? "node input" : "node",
        {
          title: definitions[name].title,
          style: { left: `${left}px`, top: `${top}px`, width: `${NODE.width}px`, height: `${NODE.height}px` },
        },
      );
    nodes = new Map([...places].map(([name, place]) => [name, node(name, place)]));
    edges = [...sources].flatMap(([name, used]) =>
      used.map((each) => [svg("path", { d: curve(places.get(each), places.get(name)) }), name]),
    );
    const [width, height] = [NODE.width, NODE.height].map(
      (size, axis) => size + Math.max(0, ...[...places.values()].map((place) => place[axis])),
    );
    fill(
      graph,
      svg(
        "svg",
        { width, height, "aria-hidden": "true" },
        edges.map(([edge]) => edge),
      ),
      [...nodes.values()],
    );
    mark();
  }

  const toggle = (label, key) =>
    checkbox(label, {
      checked: showing[key],
      onchange(event) {
        showing[key] = event.target.checked;
        draw();
      },
    });
  const heading = html(
    "div",
    { class: "heading" },
    html(
      "div",
      {},
      html("h1", {}, "How the findings connect"),
      html("p", { class: "muted" }, "Each uses those to its left. The values are this patient's."),
    ),
    html("div", { class: "row" }, toggle("Working values", "working"), toggle("Inputs", "inputs")),
  );
  draw();
  choose(Object.keys(findings).find((name) => !findings[name].working) ?? Object.keys(findings)[0]);
  const element = html(
    "div",
    { class: "map" },
    html("section", {}, heading, html("div", { class: "pane" }, graph)),
    detail,
  );
  function show() {
    nodes.get(chosen)?.scrollIntoView({ block: "center", inline: "center" });
    decide();
  }
  return { element, show };
}
