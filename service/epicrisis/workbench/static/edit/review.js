// What `epicrisis check` says of the text on screen: its problems, its cases, and what no case reaches.

import { button, counted, html, prose } from "../dom.js";

const explained = ({ message, note, help }) => [
  html("span", {}, prose(message)),
  note && html("span", { class: "muted" }, prose(note)),
  help && html("span", { class: "help" }, prose(help)),
];

export function reviewed({ problems, cases, unreached, unproved, loads }, session, goTo) {
  const where = (place) => place.file && button(`${place.file}, line ${place.line}`, () => goTo(place), "link");
  const tryIt = (inputs, name) =>
    inputs && button("Try", () => session.tryPatient(inputs), "link", { "aria-label": `Try the patient: ${name}` });
  const problem = (each) =>
    html(
      "li",
      { class: `problem ${each.severity}` },
      html(
        "span",
        { class: "row" },
        html("strong", {}, prose(each.severity)),
        where(each),
        tryIt(each.patient, each.message),
      ),
      explained(each),
    );
  const result = (each) =>
    html(
      "li",
      { class: each.passed ? "case passed" : "case failed" },
      html("span", { class: "outcome" }, each.passed ? "passed" : "failed"),
      button(each.name, () => goTo(each), "plain"),
      tryIt(each.patient, each.name),
      each.faults.map((fault) => html("p", { class: "fault" }, prose(fault))),
    );
  const listed = problems.filter((each) => !each.of_a_case);
  const remark = (each) => html("li", { class: "remark" }, html("span", {}, prose(each.message)), where(each));
  const folded = (summary, items) =>
    items.length > 0 && html("details", {}, html("summary", {}, summary), html("ul", {}, items));
  const [passed, failed] = [true, false].map((outcome) => cases.filter((each) => each.passed === outcome));
  const tally = cases.length
    ? `${passed.length} of ${counted(cases.length, "case")} passed.`
    : "There are none. Try a patient, and save it as a case.";
  return [
    html(
      "section",
      {},
      html("h2", {}, "Problems"),
      listed.length ? html("ul", {}, listed.map(problem)) : html("p", { class: "passed" }, "None in the rules."),
      folded(`Not proved (${unproved.length})`, unproved.map(remark)),
    ),
    html(
      "section",
      {},
      html("h2", {}, "Cases"),
      html(
        "p",
        { class: !cases.length ? "muted" : !failed.length && "passed" },
        loads ? tally : "They will run once the pack loads.",
      ),
      html("ul", {}, failed.map(result)),
      folded(`Passed (${passed.length})`, passed.map(result)),
      folded(`Reached by no case (${unreached.length})`, unreached.map(remark)),
    ),
  ];
}
