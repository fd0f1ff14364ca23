// The cards of the pack's models, each with the report and the plots from its training.

import { button, fill, html, notice, prose, table } from "./dom.js";
import { evidenceTag } from "./patient/finding.js";

// A report is a page from the pack's folder, so it may run no script.
function report(pack, model) {
  const frame = html("iframe", {
    title: "The evaluation report",
    sandbox: "allow-same-origin",
    src: `reports/${encodeURIComponent(pack)}/${encodeURIComponent(model)}`,
  });
  const fit = () => (frame.style.height = `${frame.contentDocument?.documentElement?.offsetHeight}px`);
  frame.addEventListener("load", () => {
    frame.contentDocument.body.style.fontFamily = getComputedStyle(frame).fontFamily;
    fit();
  });
  new ResizeObserver(() => requestAnimationFrame(fit)).observe(frame);
  return frame;
}

export function modelsView(session) {
  const { cards, findings } = session.outline;
  const names = Object.keys(cards);
  const withheld = Object.entries(findings).some(([name, { kind }]) => kind === "model" && !cards[name]);
  const aboutWithheld =
    withheld &&
    "Models that learnt from simulated patients are withheld. Start the workbench with --research to see them.";
  if (!names.length) {
    const why = aboutWithheld || "Every finding of this pack comes from its written rules.";
    return { element: html("section", { class: "empty" }, html("h1", {}, "No models to show"), html("p", {}, why)) };
  }
  const members = new Set(names.flatMap((name) => cards[name].members?.map(([member]) => member) ?? []));
  const listed = new Set(
    names
      .filter((name) => !members.has(name))
      .flatMap((name) => [name, ...(cards[name].members?.map(([member]) => member) ?? [])]),
  );
  const link = (name) => button(findings[name].title, () => show(name), members.has(name) ? "item member" : "item");
  const links = new Map([...new Set([...listed, ...names])].map((name) => [name, link(name)]));
  const card = html("article", { class: "column stack" });
  let chosen;

  function show(name = chosen ?? [...links.keys()][0]) {
    if (name === chosen) return;
    chosen = name;
    const { title, evidence, data, performance, notes, inputs, members, model, has_report } = cards[name];
    links.forEach((each, key) => (each.ariaCurrent = key === name ? "true" : null));
    fill(
      card,
      html("div", { class: "heading" }, html("h1", {}, prose(title)), evidenceTag(evidence)),
      evidence === "simulated" &&
        notice("simulated", "It learnt from simulated patients. Its figures say nothing about real ones."),
      performance && html("p", { class: "lead" }, performance),
      html("p", {}, html("strong", {}, "Learnt from: "), data),
      notes.map((note) => html("p", {}, note)),
      inputs && table(["Reads", "Trained on", "Typical", "Outside that"], inputs),
      members &&
        table(
          ["Member", "Weight"],
          members.map(([member, weight]) => [button(findings[member].title, () => show(member), "link"), weight]),
        ),
      html("h2", {}, "Evaluation"),
      has_report
        ? report(session.pack, model)
        : html("p", { class: "muted" }, "No report from its training lies beside this model."),
    );
  }

  const list = html(
    "nav",
    { class: "pane sidebar", "aria-label": "Models" },
    html("h2", {}, "Models"),
    [...links.values()],
    aboutWithheld && html("p", { class: "muted" }, aboutWithheld),
  );
  return { element: html("div", { class: "models" }, list, html("div", { class: "pane", tabindex: 0 }, card)), show };
}
