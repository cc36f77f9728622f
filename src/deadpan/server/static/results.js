// Step 3: browsing and filtering the scored rows.
import { call, callForJson, LatestRequest } from "./api.js";
import { counted, create, element, formatted, formValues, isAvailable, save, setAvailable, setOptions } from "./dom.js";
import { showingProblems } from "./problems.js";
import { preview } from "./reading.js";
import { scoringChoices } from "./scoring.js";
import { nameWith, uploadPath } from "./upload.js";
import { explain, percent } from "./verdict.js";

const form = element("filter-form");
const latest = new LatestRequest();
let start = 0;
let pageRows = 0;

function whyDetails({ text, context }) {
  const details = create("details", create("summary", "Why?"));
  const showVerdict = async () => details.append(await explain({ text, context, strip_quotes: scoringChoices().strip_quotes }));
  details.addEventListener("toggle", showingProblems("rows-error", showVerdict), { once: true });
  return details;
}

function rowItem(row) {
  const facts = [];
  if (row.probability !== null) facts.push(`${percent(row.probability)} chance of sarcasm`);
  if (row.literal) facts.push(row.literal === row.intended ? row.literal : `reads as ${row.literal}, meant as ${row.intended}`);
  facts.push(`row ${formatted(row.number + preview.rows_above_data)}`);
  if (row.cell !== null) facts.push(`${form.elements.column.selectedOptions[0].text}: ${row.cell}`);
  const text = create("blockquote", row.text.trim() ? row.text : create("i", "No text"));
  text.dir = "auto";
  const verdict = create(row.flagged ? "strong.flagged" : "strong", row.verdict);
  const item = create("li", text, create("p.note", verdict, ` · ${facts.join(" · ")}`));
  if (row.flagged) item.append(whyDetails(row));
  return item;
}

async function showRows(from) {
  const { column, value, ...filter } = formValues(form);
  // A value is sent as JSON, which tells a blank cell from no choice.
  const json = { ...filter, column: column && Number(column), value: JSON.parse(value), start: from };
  const found = await callForJson(uploadPath("/rows"), { json, signal: latest.start() });
  [start, pageRows] = [from, found.page_rows];
  const end = start + found.rows.length;
  element("rows").replaceChildren(...found.rows.map(rowItem));
  element("rows").scrollTop = 0;
  const range = `${formatted(start + 1)} to ${formatted(end)} of ${counted(found.count, "row")}`;
  element("row-count").textContent = found.count ? range : "No row fits this filter.";
  setAvailable(element("previous"), start > 0);
  setAvailable(element("next"), end < found.count);
  setOptions(form.elements.value, [["", "Anything"], ...found.values.map((cell) => [JSON.stringify(cell), cell || "Blank"])]);
  form.elements.value.closest("label").hidden = !column;
}

function showFirstRows() {
  element("rows").replaceChildren();
  element("row-count").textContent = "";
  form.reset();
  setOptions(form.elements.column, [["", "None"], ...preview.columns.map((name, index) => [`${index}`, name])]);
  form.querySelector("[value=hidden]").disabled = !scoringChoices().sentiment;
  return showRows(0);
}

function changeFilter({ target }) {
  if (target.name === "column") form.elements.value.value = "";
  return showRows(0);
}

async function download() {
  const name = nameWith(`-scored${preview.ending}`);
  save(await (await call(uploadPath("/result"))).blob(), name); // a link couldn't carry the token
}

const listen = (target, type, action) => target.addEventListener(type, showingProblems("rows-error", action));
listen(document, "results-shown", showFirstRows);
listen(document, "results-hidden", () => latest.abort());
listen(form, "change", changeFilter);
listen(form, "submit", changeFilter);
listen(element("previous"), "click", ({ target }) => isAvailable(target) && showRows(start - pageRows));
listen(element("next"), "click", ({ target }) => isAvailable(target) && showRows(start + pageRows));
listen(element("download"), "click", download);
