// The file that the server holds for this tab. What is known of it outlasts a reload.
import { call } from "./api.js";

const STORAGE_KEY = `deadpan ${location.pathname}`;
const HEARTBEAT_MILLISECONDS = 20_000;

// Its key and name, the values of the forms, and the choices that it was scored with.
export let upload = JSON.parse(sessionStorage.getItem(STORAGE_KEY));

export const uploadPath = (part = "") => `page/files/${upload.key}${part}`;

// "tweets.csv.gz" and "-scored.csv" give "tweets-scored.csv".
export const nameWith = (ending) => upload.name.replace(/(\.\w+)?(\.(gz|zip|zst))?$/i, "") + ending;

export function remember(values) {
  upload = { ...upload, ...values };
  sessionStorage.setItem(STORAGE_KEY, JSON.stringify(upload));
}

function tellServer(part, method) {
  if (upload) call(uploadPath(part), { method, keepalive: true }).catch(() => {});
}

export function forgetUpload() {
  tellServer("", "DELETE");
  upload = null;
  sessionStorage.removeItem(STORAGE_KEY);
}

export const keepUpload = () => tellServer("", "GET");

// The server deletes a file whose page has gone, after waiting to see whether it was only reloaded.
setInterval(keepUpload, HEARTBEAT_MILLISECONDS);
addEventListener("pagehide", () => tellServer("/release", "POST"));
