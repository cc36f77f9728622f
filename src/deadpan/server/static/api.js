// Requests to the server.
import { element } from "./dom.js";

// `answer` holds what the server said, if it could be reached. Its `option` names the control that mends the problem.
export class Refusal extends Error {
  constructor(message, status = 0, answer = {}) {
    super(message);
    Object.assign(this, { status, answer, option: answer.option });
  }
}

function tokenRefusal() {
  const message = element("token").value ? "That token is wrong." : "";
  element("token-form").hidden = false;
  element("token-error").textContent = message;
  return new Refusal(`${message} Enter the server's token at the top of the page.`.trim(), 401);
}

export async function call(path, { json, headers = {}, ...options } = {}) {
  const token = element("token").value.trim();
  // A header holds bytes, and the server compares them with the token's UTF-8.
  if (token) headers.Authorization = `Bearer ${String.fromCharCode(...new TextEncoder().encode(token))}`;
  if (json) {
    headers["Content-Type"] = "application/json";
    Object.assign(options, { method: "POST", body: JSON.stringify(json) });
  }
  const response = await fetch(path, { ...options, headers }).catch((error) => {
    throw error.name === "AbortError" ? error : new Refusal("The server can't be reached.");
  });
  if (response.status === 401) throw tokenRefusal();
  if (!response.ok) {
    const answer = await response.json().catch(() => ({}));
    throw new Refusal(answer.detail ?? `The server answered ${response.status}.`, response.status, answer);
  }
  return response;
}

export const callForJson = async (path, options) => (await call(path, options)).json();

// Of several requests of one kind only the last counts, so `start` aborts the one before and gives a new signal.
export class LatestRequest {
  #controller = new AbortController();

  start() {
    this.abort();
    this.#controller = new AbortController();
    return this.#controller.signal;
  }

  abort() {
    this.#controller.abort();
  }
}

export const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));
