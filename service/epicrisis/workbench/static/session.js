// What the views of one pack share. It lives in this page's memory, and nowhere else.

import { ask, bare, latest, upload } from "./api.js";

export class Session extends EventTarget {
  files = {}; // as last read from disk: {text, version} by name
  drafts = {}; // unsaved text, by file name
  inputs = bare({}); // the patient, as typed
  outline = null; // null while the pack does not load
  table = null;
  bundled = false;
  drawingUnsaved = false;

  constructor(pack, workspace, go) {
    super();
    Object.assign(this, { pack, workspace, go });
  }

  get edited() {
    return Object.keys(this.drafts).length > 0;
  }

  get draft() {
    return { pack: this.pack, drafts: this.drafts };
  }

  tell(what) {
    this.dispatchEvent(new Event(what));
  }

  textOf(file) {
    return this.drafts[file] ?? this.files[file]?.text;
  }

  edit(file, text) {
    if (text === this.files[file]?.text) delete this.drafts[file];
    else this.drafts[file] = text;
    this.tell("edit");
  }

  // A file with unsaved edits keeps the version that they were made to, so that saving notices a change on disk.
  refresh = latest(async (outdated) => {
    const { files, outline, bundled } = await ask("open", this.draft);
    if (outdated()) return;
    for (const file of Object.keys(this.drafts)) files[file] = this.files[file] ?? { text: "", version: "" };
    if (JSON.stringify(outline) !== JSON.stringify(this.outline)) this.outline = outline;
    Object.assign(this, { files, bundled });
  });

  async save(texts = { ...this.drafts }) {
    const edits = Object.entries(texts).map(([file, text]) => [file, { text, version: this.files[file]?.version }]);
    const { versions } = await ask("save", { pack: this.pack, edits: Object.fromEntries(edits) });
    for (const [file, text] of Object.entries(texts)) {
      this.files[file] = { text, version: versions[file] };
      if (this.drafts[file] === text) delete this.drafts[file];
    }
    await this.refresh();
    this.tell("edit");
    this.tell("save");
  }

  mayDropDrawing() {
    return !this.drawingUnsaved || confirm("The space that you are drawing is not saved. Go on, and lose it?");
  }

  async loadTable(file) {
    if (!this.mayDropDrawing()) return;
    const table = file && (await upload(file, this.pack));
    if (this.table) await ask("forget", { table: this.table.token });
    this.table = table;
    this.tell("table");
  }

  tryPatient(inputs) {
    this.inputs = bare({ ...inputs });
    this.go("patient");
  }
}
