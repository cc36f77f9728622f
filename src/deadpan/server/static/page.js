// Starts the page, and checks single texts. Each step from a file to its report has a module of its own.
import { callForJson, LatestRequest } from "./api.js";
import { element } from "./dom.js";
import { showingProblems } from "./problems.js";
import { closeFile, limitFiles, refreshPreview } from "./reading.js";
import "./report.js";
import "./results.js";
import { upload } from "./upload.js";
import { explain } from "./verdict.js";

const latestCheck = new LatestRequest();

async function checkText() {
  element("answer").replaceChildren();
  const choices = { text: element("text").value, context: element("context").value };
  element("answer").replaceChildren(await explain(choices, latestCheck.start()));
}

async function reopenFile() {
  const { name } = upload;
  try {
    await refreshPreview();
  } catch (error) {
    if (error.status !== 404) throw error;
    closeFile();
    throw new Error(`The server no longer holds ${name}. Choose it again.`);
  }
}

async function connect() {
  let server;
  try {
    server = await callForJson("v1/model");
  } catch (error) {
    if (error.status === 401) return; // the token's form says so
    throw error;
  }
  element("model").textContent = `Model: ${server.model}.`;
  element("token-form").hidden = true;
  element("text-error").textContent = "";
  limitFiles(server.limits.file_bytes);
  if (upload) await reopenFile();
}

const start = showingProblems("file-error", connect);
element("token-form").addEventListener("submit", start);
element("text-form").addEventListener("submit", showingProblems("text-error", checkText));
element("text-form").addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) element("text-form").requestSubmit();
});
start();
