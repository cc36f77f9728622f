// Step 2: scoring. Results are shown only while the chosen options are the ones that they were scored with.
import { call, callForJson, LatestRequest, pause, Refusal } from "./api.js";
import { counted, create, element, fillForm, formatted, formValues, isAvailable, setAvailable, setOptions } from "./dom.js";
import { clearProblem, showingProblems } from "./problems.js";
import { preview, readingChoices } from "./reading.js";
import { remember, upload, uploadPath } from "./upload.js";

const POLL_MILLISECONDS = 250;
const RETRY_MILLISECONDS = 1000;
const PROXY_FAILURES = [502, 503, 504];
const form = element("scoring-form");
const following = new LatestRequest();
let lastOrder = Promise.resolve();

export const scoringChoices = () => ({ ...readingChoices(), ...formValues(form) });

// The same for any choices that give the same results, whether a sheet, header or column was found or chosen.
function fingerprint() {
  const { sheet, header_row, text_column } = preview;
  const choices = Object.entries({ ...scoringChoices(), sheet, header_row, text_column });
  return JSON.stringify(choices.filter(([, value]) => value).sort());
}

// Orders to start and to cancel must reach the server in the order in which they were given.
function giveOrder(path, options) {
  lastOrder = lastOrder.catch(() => {}).then(() => call(path, options));
  return lastOrder;
}

function showStatus(text, { running = false, share = null } = {}) {
  element("status").textContent = text;
  element("progress").hidden = !running;
  if (share === null) element("progress").removeAttribute("value");
  else element("progress").value = share;
  if (!running && document.activeElement === element("cancel")) element("score").focus(); // it is about to vanish
  element("cancel").hidden = !running;
  setAvailable(element("score"), !running);
}

function showProgress({ stage, rows, share }) {
  const texts = {
    waiting: "Waiting for another file to finish.",
    reading: `Reading: ${counted(rows, "row")}.`,
    scoring: rows ? `Scoring: ${formatted(rows)} of ${counted(Math.round(rows / share), "row")}.` : "Scoring.",
  };
  showStatus(texts[stage], { running: true, share });
}

function showResults({ rows, scored, flagged, notes, warnings }) {
  showStatus(`Done: scored ${formatted(scored)} of ${counted(rows, "row")}, and flagged ${formatted(flagged)} as sarcastic.`);
  element("notes").replaceChildren(
    ...notes.map((note) => create("p", note)),
    ...warnings.map((warning) => create("p.warning", warning)),
  );
  element("results").hidden = false;
  document.dispatchEvent(new Event("results-shown"));
}

function hideResults() {
  following.abort();
  clearProblem("scoring-error");
  showStatus("");
  element("notes").replaceChildren();
  element("results").hidden = true;
  document.dispatchEvent(new Event("results-hidden"));
}

// Asks until the job ends, and keeps asking through a dropped connection.
async function finalStatus(signal) {
  for (;;) {
    try {
      const status = await callForJson(uploadPath(), { signal });
      if (["uploaded", "done", "failed"].includes(status.stage)) return status;
      showProgress(status);
      await pause(POLL_MILLISECONDS);
    } catch (error) {
      if (error.status !== 0 && !PROXY_FAILURES.includes(error.status)) throw error;
      showStatus("The server can't be reached. Trying again…", { running: true });
      await pause(RETRY_MILLISECONDS);
    }
    signal.throwIfAborted();
  }
}

async function followJob(signal) {
  const status = await finalStatus(signal).finally(() => signal.aborted || showStatus(""));
  if (status.stage === "failed") throw new Refusal(status.error, 422, status);
  if (status.stage === "done") showResults(status);
}

async function score() {
  if (!preview || !isAvailable(element("score"))) return;
  hideResults();
  const signal = following.start();
  remember({ scoredWith: null });
  showStatus("Starting.", { running: true });
  await giveOrder(uploadPath(), { json: scoringChoices() }).catch((error) => {
    showStatus("");
    throw error;
  });
  signal.throwIfAborted();
  remember({ scoredWith: fingerprint() });
  await followJob(signal);
}

async function cancel() {
  hideResults();
  remember({ scoredWith: null });
  showStatus("Cancelled.");
  await giveOrder(uploadPath("/result"), { method: "DELETE" });
}

// Going back to the options of the last job brings its results back.
async function matchResultsToOptions() {
  const running = !element("cancel").hidden;
  if (running && upload) return cancel();
  hideResults();
  if (!preview || !upload.scoredWith) return;
  if (upload.scoredWith === fingerprint()) await followJob(following.start());
  else showStatus("The options have changed. Score the file again.");
}

function takePreview() {
  element("scoring-section").hidden = !preview;
  if (preview) {
    const columns = [["", "None"], ...preview.columns.filter(Boolean).map((name) => [name, name])];
    const chosen = { ...upload.scoring, ...upload.report };
    for (const formWithColumns of [form, element("report-form")]) fillForm(formWithColumns, chosen);
    for (const select of document.querySelectorAll("select.columns")) setOptions(select, columns, chosen[select.name]);
  }
  return matchResultsToOptions();
}

function changeOption() {
  remember({ scoring: formValues(form) });
  return matchResultsToOptions();
}

document.addEventListener("preview", showingProblems("scoring-error", takePreview));
form.addEventListener("change", showingProblems("scoring-error", changeOption));
form.addEventListener("submit", showingProblems("scoring-error", score));
element("cancel").addEventListener("click", showingProblems("scoring-error", cancel));
