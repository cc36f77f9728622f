import { call, element, showingErrors } from "./api.js";
import { limitFiles } from "./files.js";

const signed = (value) => (value < 0 ? "" : "+") + value.toFixed(2);

async function showModel() {
  const model = await (await call("v1/model")).json();
  element("model").textContent = `Model ${model.model}, threshold ${model.threshold}, base rate ${model.base_rate}.`;
  element("token-form").hidden = true;
  limitFiles(model.limits.file_bytes);
}

function highlighted(text, spans) {
  const characters = Array.from(text); // spans count code points, and JavaScript's strings don't
  const pieces = [];
  let done = 0;
  for (const [start, end] of spans) {
    const mark = document.createElement("mark");
    mark.textContent = characters.slice(start, end).join("");
    pieces.push(characters.slice(done, start).join(""), mark);
    done = end;
  }
  return [...pieces, characters.slice(done).join("")];
}

let latest = 0;

async function check() {
  const turn = ++latest;
  const text = element("text").value;
  const json = { texts: [text], contexts: [element("context").value], explain: true, sentiment: true };
  element("answer").hidden = true;
  const [prediction] = (await (await call("v1/predict", { json })).json()).predictions;
  if (turn !== latest) return;
  if (prediction.probability === null) throw new Error("The text is blank or too long.");
  element("verdict").textContent = prediction.sarcastic ? "Sarcastic" : "Not sarcastic";
  element("probability").textContent = `probability ${prediction.probability.toFixed(2)}`;
  element("meter").value = prediction.probability;
  element("highlighted").replaceChildren(...highlighted(text, prediction.spans));
  element("cues").textContent = prediction.cues.length ? `Cues: ${prediction.cues.join("; ")}` : "";
  element("sentiments").textContent =
    `Sentiment: literal ${signed(prediction.literal_sentiment)}, intended ${signed(prediction.intended_sentiment)}`;
  element("answer").hidden = false;
}

const loadModel = showingErrors("model", showModel);
element("token-form").addEventListener("submit", loadModel);
element("text-form").addEventListener("submit", showingErrors("text-error", check));
element("text-form").addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) element("text-form").requestSubmit();
});
loadModel();
