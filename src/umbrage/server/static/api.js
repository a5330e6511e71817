// Calling the server. A page that imports this has a #key-form, and hears "keychange" on the document.

const keyForm = document.querySelector("#key-form");
const KEY_ITEM = "umbrage-key";

keyForm.addEventListener("submit", (event) => {
  event.preventDefault();
  // For this tab only, so that the key does not stay behind on a shared computer.
  sessionStorage.setItem(KEY_ITEM, keyForm.elements.key.value.trim());
  keyForm.reset();
  keyForm.hidden = true;
  document.dispatchEvent(new Event("keychange"));
});

export function askForKeyIfMissing() {
  keyForm.hidden = sessionStorage.getItem(KEY_ITEM) !== null;
}

/** Like fetch, with the key. Any failure is an Error whose message is fit to show. */
export async function call(path, options = {}) {
  const key = sessionStorage.getItem(KEY_ITEM);
  const headers = { ...options.headers, ...(key && { Authorization: `Bearer ${key}` }) };
  const response = await fetch(path, { ...options, headers }).catch(() => {
    throw new Error("The server does not answer. Is it still running?");
  });
  if (response.ok) return response;
  if (response.status === 401) {
    // The refusal of an earlier key may arrive after the next one has been entered.
    if (key === sessionStorage.getItem(KEY_ITEM)) keyForm.hidden = false;
    throw new Error(key ? "The server did not accept that API key." : "Enter the API key above.");
  }
  const refusal = await response.json().catch(() => null);
  throw new Error(refusal?.error?.message ?? `The server answered with error ${response.status}.`);
}

export async function postJson(path, body) {
  const headers = { "Content-Type": "application/json" };
  return (await call(path, { method: "POST", headers, body: JSON.stringify(body) })).json();
}
