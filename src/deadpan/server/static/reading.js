// Step 1: uploading a file, and previewing how it is read.
import { callForJson, LatestRequest, Refusal } from "./api.js";
import { counted, create, element, fillForm, formatted, formValues, setOptions } from "./dom.js";
import { clearProblem, showingProblems } from "./problems.js";
import { forgetUpload, keepUpload, remember, upload, uploadPath } from "./upload.js";

const HEADER_ROWS = 30;
const NO_HEADER = "none";
const form = element("reading-form");
const latest = new LatestRequest();
let maxBytes = Infinity;

// The preview that the chosen options give, or null while there is none that can be scored.
export let preview = null;

export function limitFiles(bytes) {
  maxBytes = bytes;
}

// Only what the user chose. The server's guesses are left for it to make again.
export function readingChoices() {
  const { header_row: header, ...choices } = upload.reading;
  return { ...choices, no_header: header === NO_HEADER, header_row: Number(header) || null };
}

function setPreview(usable) {
  preview = usable;
  document.dispatchEvent(new Event("preview"));
}

function previewTable({ columns, rows, text_column: textColumn }) {
  const cell = (tag, text, index) => create(columns[index] === textColumn ? `${tag}.chosen` : tag, create("div", text));
  const line = (tag, texts) => create("tr", ...texts.map((text, index) => cell(tag, text, index)));
  return create("table", create("thead", line("th", columns)), create("tbody", ...rows.map((row) => line("td", row))));
}

function summary({ sheet, records, title_rows: titleRows, text_column: textColumn, columns }) {
  const sentences = [];
  if (sheet) sentences.push(`This is the start of the sheet “${sheet}”.`);
  else if (records) sentences.push(`These are the first rows under “${records}”.`);
  else if (columns.length) sentences.push("These are its first rows.");
  if (titleRows) sentences.push(`${counted(titleRows, "title row")} above the header will be skipped.`);
  if (textColumn) sentences.push(`The text is in “${textColumn}”. If anything is wrong, correct it below.`);
  return sentences.join(" ");
}

function showPreview(shown) {
  const { sheet, header_row: header, text_column: textColumn } = form.elements;
  const named = (names) => names.filter(Boolean).map((name) => [name, name]);
  const rowNumbers = Array.from({ length: HEADER_ROWS }, (_, index) => [`${index + 1}`, `Row ${index + 1}`]);
  const foundHeader = shown.header_row && !upload.reading.header_row ? `Row ${shown.header_row} (found)` : "Find it";
  setOptions(header, [["", foundHeader], [NO_HEADER, "No header"], ...rowNumbers]);
  // A sheet that can't be read gives no list, and the earlier one must stay.
  if (shown.sheets.length) remember({ sheets: shown.sheets });
  setOptions(sheet, [...(shown.sheet ? [] : [["", "Choose"]]), ...named(upload.sheets)]);
  setOptions(textColumn, [...(shown.text_column ? [] : [["", "Choose"]]), ...named(shown.columns)]);
  if (shown.record_paths) element("record-paths").replaceChildren(...shown.record_paths.map((path) => new Option(path)));
  fillForm(form, { ...upload.reading, sheet: shown.sheet ?? upload.reading.sheet, text_column: shown.text_column });
  sheet.closest("label").hidden = !upload.sheets.length;
  header.closest("label").hidden = ["json", "jsonl", "parquet", "txt"].includes(shown.format);
  textColumn.closest("label").hidden = !shown.columns.length;

  element("file-summary").replaceChildren(create("bdi", upload.name), ` ${summary(shown)}`);
  form.hidden = false;
  const table = element("preview");
  table.replaceChildren(previewTable(shown));
  table.hidden = !shown.columns.length;
  const chosen = table.querySelector(".chosen");
  table.scrollLeft = chosen ? chosen.offsetLeft + chosen.offsetWidth - table.clientWidth : 0;
  if (shown.problem) throw new Refusal(shown.problem.detail, 422, shown.problem);
  setPreview(shown);
}

export async function refreshPreview() {
  const signal = latest.start();
  setPreview(null);
  showPreview(await callForJson(uploadPath("/preview"), { json: readingChoices(), signal }));
}

async function changeOption(event) {
  const name = event.target.name;
  // Any other option may change the columns, and another sheet has its own header.
  const outdated = name === "sheet" ? { text_column: null, header_row: null } : { text_column: null };
  remember({ reading: { ...upload.reading, ...outdated, [name]: formValues(form)[name] } });
  await refreshPreview();
}

export function closeFile() {
  latest.abort();
  forgetUpload();
  form.hidden = true;
  element("record-paths").replaceChildren();
  element("file-summary").textContent = "";
  for (const reset of document.querySelectorAll("form[autocomplete=off]")) reset.reset();
  for (const details of document.querySelectorAll("details")) details.open = false;
  for (const error of document.querySelectorAll(".error:not(#token-error)")) clearProblem(error.id);
  setPreview(null);
}

async function chooseFile(file) {
  if (!file) return;
  closeFile();
  if (file.size > maxBytes) {
    const remedy = "Split it, or use the command deadpan predict.";
    throw new Error(`${file.name} is over this server's limit of ${formatted(maxBytes)} bytes. ${remedy}`);
  }
  const signal = latest.start();
  element("file-summary").replaceChildren(create("bdi", file.name), " is being read…");
  const request = { method: "POST", body: file, headers: { "Content-Type": "application/octet-stream" }, signal };
  const shown = await callForJson(`page/files?${new URLSearchParams({ name: file.name })}`, request).catch((error) => {
    if (error.answer?.key) return error.answer; // the server holds the file, and other options may read it
    if (!signal.aborted) element("file-summary").textContent = "";
    throw error;
  });
  remember({ key: shown.key, name: file.name, sheets: [], reading: {}, scoring: {}, report: {} });
  keepUpload();
  showPreview(shown);
}

function takeChosenFile({ target }) {
  const [file] = target.files;
  target.value = ""; // or else choosing the same file again would raise no event
  return chooseFile(file);
}

element("file").addEventListener("change", showingProblems("file-error", takeChosenFile));
form.addEventListener("change", showingProblems("file-error", changeOption));
form.addEventListener("submit", (event) => event.preventDefault());

// A file may be dropped anywhere, since a near miss would make the browser leave the page.
const dropFile = showingProblems("file-error", (event) => chooseFile(event.dataTransfer.files[0]));
for (const type of ["dragover", "dragleave", "drop"]) {
  document.addEventListener(type, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    element("drop").classList.toggle("over", type === "dragover");
    if (type === "drop") dropFile(event);
  });
}
