// One text's verdict, in words and as a bar with the cut-off marked.
import { callForJson } from "./api.js";
import { create } from "./dom.js";

export function percent(probability) {
  const rounded = Math.round(100 * probability);
  return { 0: "under 1%", 100: "over 99%" }[rounded] ?? `${rounded}%`;
}

function gauge({ probability, threshold, flagged }) {
  const cutOff = create("span.cut-off", create("span", `cut-off ${Number((100 * threshold).toFixed(4))}%`));
  cutOff.classList.toggle("high", threshold > 0.6);
  const drawn = create("div.gauge", create("span.fill"), cutOff);
  drawn.classList.toggle("flagged", flagged);
  drawn.style.setProperty("--probability", probability);
  drawn.style.setProperty("--threshold", threshold);
  drawn.setAttribute("aria-hidden", "true"); // the sentence above it says the same
  return drawn;
}

function reasons({ pieces, cues, sentences }) {
  const shown = [];
  if (pieces.some(([, marked]) => marked)) {
    const quote = create("blockquote", ...pieces.map(([text, marked]) => (marked ? create("mark", text) : text)));
    quote.dir = "auto";
    shown.push(quote, create("p.note", "The marked words count most: without any one of them, the chance is lower."));
  }
  if (cues.length) shown.push(create("p", `Signs of sarcasm: ${cues.join("; ")}.`));
  if (sentences.length) {
    const lines = sentences.flatMap(([chance, sentence]) => [create("dt", chance), create("dd", create("bdi", sentence))]);
    shown.push(create("p", "The chance of sarcasm by sentence, highest first:"), create("dl.sentences", ...lines));
  }
  return shown;
}

export async function explain(choices, signal) {
  const verdict = await callForJson("page/check", { json: choices, signal });
  return create(
    "div.verdict",
    create("p.headline", verdict.headline),
    ...(verdict.warning ? [create("p.warning", verdict.warning)] : []),
    create("p.meaning", verdict.meaning),
    gauge(verdict),
    ...reasons(verdict),
    create("p.sentiment", verdict.sentiment),
  );
}
