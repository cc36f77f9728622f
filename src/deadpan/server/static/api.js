// Users' text only ever reaches the page through textContent, append() and Option, never as markup.
export const element = (id) => document.getElementById(id);

export async function call(path, { json, headers = {}, ...options } = {}) {
  if (element("token").value) headers.Authorization = `Bearer ${element("token").value}`;
  if (json) {
    headers["Content-Type"] = "application/json";
    Object.assign(options, { method: "POST", body: JSON.stringify(json) });
  }
  const response = await fetch(path, { ...options, headers }).catch(() => {
    throw new Error("The server can't be reached.");
  });
  if (response.status === 401) {
    element("token-form").hidden = false;
    throw new Error("Enter the server's token above.");
  }
  if (!response.ok) {
    const refusal = await response.json().catch(() => ({}));
    throw new Error(refusal.detail ?? `The server answered ${response.status}.`);
  }
  return response;
}

export function showingErrors(id, action) {
  return async (event) => {
    event?.preventDefault();
    element(id).textContent = "";
    try {
      await action(event);
    } catch (error) {
      element(id).textContent = error.message;
    }
  };
}
