import { call, element, showingErrors } from "./api.js";

const STAGES = { waiting: "Waiting for another file", scoring: "Scoring", reporting: "Building the report" };
const form = element("file-form");
let maxBytes = Infinity;
let current = {}; // the chosen file, and what the server said of it

export function limitFiles(bytes) {
  maxBytes = bytes;
}

function show(status, share) {
  element("status").textContent = status;
  element("progress").hidden = share === undefined;
  if (typeof share === "number") element("progress").value = share;
  else element("progress").removeAttribute("value");
}

function hideLinks() {
  for (const link of [element("download"), element("report")]) {
    URL.revokeObjectURL(link.href);
    link.hidden = true;
  }
}

function release() {
  if (current.path) call(current.path, { method: "DELETE", keepalive: true }).catch(() => {});
}

async function upload(file) {
  if (!file) return;
  release();
  const mine = (current = { file });
  hideLinks();
  form.hidden = true;
  show("");
  if (file.size > maxBytes) {
    throw new Error(`The file is over ${maxBytes.toLocaleString("en")} bytes. Score it with the command deadpan predict.`);
  }
  show("Uploading", null);
  const query = new URLSearchParams({ name: file.name, encoding: element("encoding").value, sheet: element("sheet").value });
  const headers = { "Content-Type": "application/octet-stream" };
  const response = await call(`page/files?${query}`, { method: "POST", body: file, headers }).finally(() => show(""));
  const { key, columns, text_column: guess, ending } = await response.json();
  Object.assign(mine, { path: `page/files/${key}`, ending });
  if (mine !== current) return call(mine.path, { method: "DELETE" });
  for (const select of form.querySelectorAll("select")) {
    const first = new Option(select.required ? "Choose" : "None", "");
    select.replaceChildren(first, ...columns.map((column) => new Option(column, column)));
  }
  form.elements.text_column.value = guess ?? "";
  element("file-name").textContent = file.name;
  element("score").disabled = form.hidden = false;
  form.elements.text_column.focus();
}

// A link can't carry the token, so the file is fetched first.
async function offer(id, mine, part) {
  const blob = await (await call(`${mine.path}/${part}`)).blob();
  if (mine === current) Object.assign(element(id), { href: URL.createObjectURL(blob), hidden: false });
}

async function finish(mine) {
  while (mine === current) {
    const status = await (await call(mine.path)).json();
    if (!(status.stage in STAGES)) return status;
    show(`${STAGES[status.stage]}: ${status.rows.toLocaleString("en")} rows`, status.share);
    await new Promise((resolve) => setTimeout(resolve, 250));
  }
}

async function score() {
  const mine = current;
  const json = {};
  for (const field of form.querySelectorAll("[name]")) {
    json[field.name] = field.type === "checkbox" ? field.checked : field.value || null;
  }
  hideLinks();
  element("score").disabled = true;
  let status;
  try {
    await call(mine.path, { json });
    status = await finish(mine);
  } catch (error) {
    if (mine === current) throw error;
  } finally {
    if (mine === current) {
      element("score").disabled = false;
      show("");
    }
  }
  if (mine !== current) return;
  if (status.stage === "failed") throw new Error(status.error);
  element("download").download = `${mine.file.name.replace(/\.\w+(\.gz)?$/i, "")}-scored${mine.ending}`;
  await offer("download", mine, "result");
  if (!status.error) await offer("report", mine, "report");
  show(`Done: ${status.rows.toLocaleString("en")} rows, ${status.flagged.toLocaleString("en")} flagged.`);
  element("download").focus();
  if (status.error) throw new Error(`There is no report. ${status.error}`);
}

const listen = (target, type, action) => target.addEventListener(type, showingErrors("file-error", action));
listen(element("file"), "change", (event) => upload(event.target.files[0]));
listen(element("encoding"), "change", () => upload(current.file));
listen(element("sheet"), "change", () => upload(current.file));
listen(form, "submit", score);

// A file may be dropped anywhere, since a near miss would make the browser leave the page.
const dropFile = showingErrors("file-error", (event) => upload(event.dataTransfer.files[0]));
for (const type of ["dragover", "dragleave", "drop"]) {
  document.addEventListener(type, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    element("drop").classList.toggle("over", type === "dragover");
    if (type === "drop") dropFile(event);
  });
}
addEventListener("pagehide", release);
