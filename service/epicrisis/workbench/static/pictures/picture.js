// Draws whichever picture the server chose for a finding.

import { html } from "../dom.js";
import { percent, share } from "./chart.js";
import { curves, plane, series } from "./plots.js";

function bands({ title, extent, limits, bands, place }) {
  const at = (value) => ({ left: percent(share(value, extent)) });
  const band = ({ label, text, extent: [start, end], chosen }) => {
    const style = { ...at(start), width: percent(Math.max(0, share(end, extent) - share(start, extent))) };
    return html("span", { class: chosen ? "band chosen" : "band", style, title: `${label}: ${text}` }, label);
  };
  const key = ({ label, text, chosen }) => html("span", {}, html(chosen ? "strong" : "span", {}, `${label}: ${text}`));
  const ruler = html(
    "div",
    { class: "bands", "aria-hidden": "true" },
    bands.map(band),
    place && html("span", { class: "flag pointing", style: at(place.value) }, place.text),
    limits.map(({ value, text }) => html("span", { class: "limit", style: at(value) }, text)),
  );
  return [title, ruler, html("p", { class: "legend" }, bands.map(key))];
}

function bars({ title, extent, bars }) {
  const zero = share(0, extent);
  const bar = ({ label, value, text, chosen }) => {
    const end = share(value ?? 0, extent);
    const style = { left: percent(Math.min(zero, end)), width: percent(Math.abs(end - zero)) };
    const track = html("span", { class: "track" }, html("span", { class: value < 0 ? "bar minus" : "bar", style }));
    track.append(html("span", { class: "zero", style: { left: percent(zero) } }));
    return html(
      "li",
      { class: chosen && "chosen" },
      html("span", {}, label),
      track,
      html("span", { class: "figure" }, text),
    );
  };
  return [title, html("ul", { class: "bars" }, bars.map(bar))];
}

function path({ title, steps }) {
  const step = ({ asks, result, gives, state }) =>
    html(
      "li",
      { class: state },
      html("span", { class: "asks" }, asks),
      html("span", { class: "result" }, result),
      html(
        "span",
        { class: "gives" },
        state === "answered" && html("span", { class: "unseen" }, "the answer: "),
        gives,
      ),
    );
  return [title, html("ol", { class: "path" }, steps.map(step))];
}

const KINDS = { bands, bars, path, curves, plane, series };

export function picture(data) {
  const [caption, ...drawing] = KINDS[data.kind](data);
  return html("figure", { "data-picture": data.kind }, html("figcaption", {}, caption), drawing);
}
