// Shows a space as pack YAML, and saves it.

import { ask, latest } from "../api.js";
import { button, dialog, fill, html, labelled, notice, prose } from "../dom.js";

// `earlier` is what the last saving of this space gave, so that saving again may replace that file and no other.
export function saveDialog(session, space, suggested, earlier, done) {
  const name = html("input", {
    required: true,
    autocomplete: "off",
    spellcheck: "false",
    value: earlier?.name ?? suggested,
    oninput: () => preview(),
  });
  const text = html("textarea", { class: "yaml", readonly: true, wrap: "off", "aria-label": "The space as YAML" });
  const [where, fault] = [html("p", { class: "muted" }), html("div", { role: "alert" })];
  const request = () => ({ ...space, name: name.value, version: name.value === earlier?.name ? earlier.version : "" });
  const report = (error) => fill(fault, notice("error", prose(error.message)));

  const preview = latest(async () => {
    fill(fault);
    const written = await ask("space/text", request()).catch(report);
    text.value = written?.text ?? "";
    const copied = space.pack && session.bundled && " The pack is bundled, so it is copied there first.";
    fill(where, written && [`It will be saved as ${written.path}.`, copied]);
  });

  async function save(event) {
    event.preventDefault();
    const saved = await ask("space/save", request()).catch(report);
    if (!saved) return;
    shown.close();
    done({ ...saved, name: name.value });
  }

  const buttons = html(
    "div",
    { class: "row end" },
    button("Cancel", () => shown.close()),
    html("button", { class: "primary" }, "Save"),
  );
  const shown = dialog(
    "Save the space",
    html("form", { class: "stack", onsubmit: save }, labelled("The finding's name", name), text, where, fault, buttons),
  );
  preview();
}
