// Step 4: labelling a random sample, in its order. No score is shown, since it would sway the labels.
import { call, callForJson, LatestRequest } from "./api.js";
import { counted, element, formatted, save } from "./dom.js";
import { showingProblems } from "./problems.js";
import { nameWith, uploadPath } from "./upload.js";

const ANSWERS = { y: true, n: false, u: null };
const GOOD_LABELS = 200;
const STORAGE_KEY = "deadpan labels";
const card = element("card");
const latest = new LatestRequest();
let sample = null;
let drawing = null; // the request for it, while that is under way

// The tab keeps labels by a hash of their sample's texts, so they come back whenever the same file is scored again.
const labelsBySample = () => JSON.parse(sessionStorage.getItem(STORAGE_KEY)) ?? {};
const labels = () => labelsBySample()[sample?.id] ?? [];

export async function currentLabels() {
  await findEarlierLabels();
  return labels();
}

function advice(count) {
  if (sample.rows.length < sample.least_labels) return `The report needs ${sample.least_labels}, and this file has fewer rows.`;
  if (count < sample.least_labels) return `The report counts them once there are ${sample.least_labels}.`;
  const better = count < Math.min(GOOD_LABELS, sample.rows.length) ? `, and ${GOOD_LABELS} give a firmer figure` : "";
  return `The report counts them${better}.`;
}

function showCard() {
  const given = labels();
  const row = sample.rows[given.length];
  const question = `Text ${formatted(given.length + 1)}: does the writer mock, or mean the opposite of the words?`;
  element("card-title").textContent = row ? question : "That was the last text of the sample.";
  element("card-context").textContent = row?.context ? `In reply to: ${row.context}` : "";
  element("card-text").textContent = row?.text ?? "";
  element("card-text").scrollTop = 0;
  const count = given.filter((label) => label !== null).length;
  const sarcastic = given.filter(Boolean).length;
  element("label-count").textContent = `${counted(count, "label")}, ${formatted(sarcastic)} sarcastic. ${advice(count)}`;
  element("save-labels").hidden = !count;
  element("start-labelling").hidden = true;
  card.hidden = false;
}

async function drawSample() {
  if (sample) return;
  drawing ??= callForJson(uploadPath("/sample"), { signal: latest.start() }).finally(() => (drawing = null));
  sample = await drawing;
}

async function findEarlierLabels() {
  if (!Object.keys(labelsBySample()).length) return;
  await drawSample().catch((error) => {
    if (error.status !== 422) throw error; // a file that gives no sample has no labels
  });
  if (labels().length) showCard();
}

async function openSample() {
  element("label-count").textContent = "Drawing the sample…";
  await drawSample().finally(() => (element("label-count").textContent = ""));
  const stillWaiting = document.activeElement === element("start-labelling");
  showCard();
  if (stillWaiting) card.focus();
}

function closeSample() {
  latest.abort();
  sample = null;
  card.hidden = element("save-labels").hidden = true;
  element("start-labelling").hidden = false;
  element("label-count").textContent = "";
}

function press(key) {
  const given = labels();
  if (key !== "backspace" && given.length === sample.rows.length) return;
  const changed = key === "backspace" ? given.slice(0, -1) : [...given, ANSWERS[key]];
  sessionStorage.setItem(STORAGE_KEY, JSON.stringify({ ...labelsBySample(), [sample.id]: changed }));
  showCard();
}

async function saveLabels() {
  const name = nameWith("-labels.csv");
  save(await (await call(uploadPath("/labels"), { json: { labels: labels() } })).blob(), name);
}

card.addEventListener("keydown", (event) => {
  const key = event.key.toLowerCase();
  if (event.ctrlKey || event.metaKey || event.altKey || !(key in ANSWERS || key === "backspace")) return;
  event.preventDefault();
  if (!event.repeat) press(key); // a key that is held down mustn't label texts unread
});
for (const button of card.querySelectorAll("[data-key]")) {
  button.addEventListener("click", () => press(button.dataset.key));
}

const listen = (target, type, action) => target.addEventListener(type, showingProblems("labelling-error", action));
listen(element("start-labelling"), "click", openSample);
listen(element("save-labels"), "click", saveLabels);
listen(document, "results-shown", findEarlierLabels);
listen(document, "results-hidden", closeSample);
