// Step 5: the report. It is built when it is asked for, so it always has the options and labels that the page shows.
import { call, callForJson, LatestRequest } from "./api.js";
import { element, formValues, save } from "./dom.js";
import { currentLabels } from "./labelling.js";
import { showingProblems } from "./problems.js";
import { preview } from "./reading.js";
import { nameWith, remember, uploadPath } from "./upload.js";

const POLL_MILLISECONDS = 500;
const form = element("report-form");
const latest = new LatestRequest();

function describe(progress) {
  if (progress?.stage === "waiting") return "Waiting for another report to finish.";
  return progress?.share < 1 ? `Building the report: ${Math.round(100 * progress.share)}%.` : "Building the report…";
}

async function reportChoices() {
  const values = formValues(form);
  return {
    ...values,
    period: values.time_column && values.period,
    low_rating: values.rating_column && values.low_rating && Number(values.low_rating),
    sentiment_range: values.sentiment_column && JSON.parse(values.sentiment_range),
    labels: await currentLabels(),
  };
}

// `tab`, if given, is where the report will be shown. Until then it shows the progress.
async function build(part, tab) {
  const signal = latest.start();
  let building = true;
  function show(text) {
    element("report-status").textContent = text;
    element("cancel-report").hidden = !text;
    if (tab && !tab.closed && text) tab.document.body.textContent = text;
  }
  async function showProgress() {
    const status = await callForJson(uploadPath(), { signal }).catch(() => ({}));
    if (building) show(describe(status.report));
  }
  function finish() {
    if (building) show("");
    building = false;
    clearInterval(polling);
  }
  const polling = setInterval(showProgress, POLL_MILLISECONDS);
  signal.addEventListener("abort", finish);
  show(describe());
  try {
    const json = await reportChoices();
    return await (await call(uploadPath(part), { json, signal })).blob();
  } finally {
    finish();
  }
}

async function openReport() {
  const tab = window.open(); // browsers allow this during a click, and not once the report is ready
  if (!tab) throw new Error("The browser blocked the new tab. Allow it, or choose “Save the report”.");
  try {
    tab.location = URL.createObjectURL(await build("/report", tab));
  } catch (error) {
    tab.close();
    throw error;
  }
}

async function saveFile(part, ending) {
  const name = nameWith(ending);
  save(await build(part), name);
}

function cancel() {
  latest.abort();
  return call(uploadPath("/report"), { method: "DELETE" });
}

function changeOption() {
  latest.abort();
  remember({ report: formValues(form) });
}

const listen = (target, type, action) => target.addEventListener(type, showingProblems("report-error", action));
listen(element("report"), "click", openReport);
listen(element("save-report"), "click", () => saveFile("/report", "-report.html"));
listen(element("follow-up"), "click", () => saveFile("/follow-up", `-follow-up${preview.ending}`));
listen(element("cancel-report"), "click", cancel);
listen(form, "change", changeOption);
listen(form, "submit", () => {});
listen(document, "results-hidden", () => latest.abort());
