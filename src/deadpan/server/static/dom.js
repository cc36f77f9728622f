// Small helpers for the document. Users' text only ever reaches it as text nodes, never as markup.

export const element = (id) => document.getElementById(id);

export const formatted = (number) => number.toLocaleString("en");

export const counted = (number, noun) => `${formatted(number)} ${noun}${number === 1 ? "" : "s"}`;

// create("p.note", "Hello") gives <p class="note">Hello</p>.
export function create(description, ...children) {
  const [tag, ...classes] = description.split(".");
  const created = document.createElement(tag);
  created.classList.add(...classes);
  created.append(...children);
  return created;
}

// Options are [value, label] pairs. The choice stays if it is still among them.
export function setOptions(select, options, chosen = select.value) {
  select.replaceChildren(...options.map(([value, label]) => new Option(label, value)));
  if (options.some(([value]) => value === chosen)) select.value = chosen;
}

export function formValues(form) {
  const fields = [...form.querySelectorAll("[name]")];
  const valueOf = (field) => (field.type === "checkbox" ? field.checked : field.value || null);
  return Object.fromEntries(fields.map((field) => [field.name, valueOf(field)]));
}

export function fillForm(form, values) {
  for (const field of form.querySelectorAll("[name]")) {
    if (!(field.name in values)) continue;
    if (field.type === "checkbox") field.checked = values[field.name];
    else field.value = values[field.name] ?? "";
  }
}

// A button with the disabled attribute would lose the keyboard's focus.
export const setAvailable = (button, available) => button.setAttribute("aria-disabled", !available);
export const isAvailable = (button) => button.getAttribute("aria-disabled") !== "true";

export function save(blob, name) {
  const link = create("a");
  Object.assign(link, { href: URL.createObjectURL(blob), download: name });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}
