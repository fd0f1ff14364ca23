// The pack's findings as a graph: each stands to the right of all that it uses.

import { button, fill, html, labelled, notice, options, svg } from "./dom.js";
import { deciding } from "./patient/deciding.js";
import { findingCard } from "./patient/finding.js";
import { NODE, layout, sourcesAmong } from "./pictures/graph.js";

const FEW = 20; // a pack with no more definitions than this is shown whole at first
const SCOPES = [
  ["findings", "The findings"],
  ["behind", "All that the chosen finding rests on"],
  ["working", "Findings and working values"],
  ["all", "Everything"],
];

function behind(name, usedBy) {
  const found = new Set([name]);
  for (const each of found) for (const used of usedBy(each) ?? []) found.add(used);
  return found;
}

export function mapView(session) {
  const { inputs, findings } = session.outline;
  const definitions = { ...inputs, ...findings };
  const scope = html("select", { onchange: draw }, options(SCOPES));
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
    fill(detail, html("h2", { class: "unseen" }, findings[name].title), card.element);
    card.element.open = true;
    if (!nodes?.has(name)) draw();
    if (document.activeElement === document.body) nodes.get(name).focus(); // a link in the last card was pressed
  }

  function mark() {
    const traced = behind(chosen, (name) => sources.get(name));
    for (const [name, node] of nodes) {
      const found = answers.findings?.[name] ?? answers.inputs?.[name];
      node.dataset.status = found?.status ?? "";
      node.ariaCurrent = name === chosen ? "true" : null;
      node.classList.toggle("behind", traced.has(name));
      fill(node.lastChild, found?.answer, findings[name]?.evidence === "simulated" && " (simulated)");
    }
    for (const [edge, user] of edges) {
      if (edge.classList.toggle("behind", traced.has(user))) edge.parentNode.append(edge); // above the others
    }
    if (answers.refused) fill(detail, notice("error", "The patient was refused. Put that right under Patient."));
    else if (chosen && !detail.querySelector(".finding")) choose(chosen);
  }

  function draw() {
    const traced = behind(chosen, (name) => definitions[name].uses);
    const wanted = {
      findings: (name) => name === chosen || summarised.has(name),
      behind: (name) => traced.has(name),
      working: (name) => findings[name],
      all: () => true,
    }[scope.value];
    sources = sourcesAmong(new Set(Object.keys(definitions).filter(wanted)), definitions);
    const { places, line, width, height } = layout(sources);
    const node = (name, [left, middle]) =>
      button(
        [html("span", {}, definitions[name].title), html("strong")],
        () => choose(name),
        inputs[name] ? "node input" : "node",
        {
          title: definitions[name].title,
          style: { left: `${left}px`, top: `${middle}px`, width: `${NODE.width}px`, height: `${NODE.height}px` },
        },
      );
    nodes = new Map([...places].map(([name, place]) => [name, node(name, place)]));
    edges = [...sources].flatMap(([name, used]) =>
      used.map((each) => [svg("path", { d: line(each, name) }), name]),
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
    nodes.get(chosen)?.scrollIntoView({ block: "nearest", inline: "center" });
  }

  const heading = html(
    "div",
    { class: "heading" },
    html(
      "div",
      {},
      html("h1", {}, "How the findings connect"),
      html("p", { class: "muted" }, "Each uses those to its left. The values are this patient's."),
    ),
    labelled("Show", scope),
  );
  const summarised = new Set(Object.keys(findings).filter((name) => !findings[name].working));
  const connected = [...sourcesAmong(summarised, definitions).values()].flat().length > 0;
  scope.value = connected && Object.keys(definitions).length > FEW ? "findings" : "all";
  choose([...summarised, ...Object.keys(findings)][0]);
  const element = html(
    "div",
    { class: "map" },
    html("section", {}, heading, html("div", { class: "pane" }, graph)),
    detail,
  );
  function show() {
    nodes.get(chosen).scrollIntoView({ block: "nearest", inline: "nearest" });
    decide();
  }
  return { element, show };
}
