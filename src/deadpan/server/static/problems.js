// Showing an error, and opening the control that mends it.
import { element } from "./dom.js";

// The header's list also holds "No header".
const CONTROL_NAMES = { no_header: "header_row" };

export function showProblem(id, message, option) {
  element(id).textContent = message;
  const [control] = document.getElementsByName(CONTROL_NAMES[option] ?? option);
  if (!control) return;
  control.setAttribute("aria-invalid", "true");
  control.setAttribute("aria-describedby", id);
  control.closest("label").hidden = false;
  control.closest("details")?.setAttribute("open", "");
  control.scrollIntoView({ block: "nearest" });
}

export function clearProblem(id) {
  element(id).textContent = "";
  for (const control of document.querySelectorAll(`[aria-describedby="${id}"]`)) {
    control.removeAttribute("aria-invalid");
    control.removeAttribute("aria-describedby");
  }
}

// Makes an event listener that shows the action's error in the element with that id.
export function showingProblems(id, action) {
  return async (event) => {
    event?.preventDefault();
    clearProblem(id);
    try {
      await action(event);
    } catch (error) {
      if (error.name !== "AbortError") showProblem(id, error.message, error.option);
    }
  };
}
