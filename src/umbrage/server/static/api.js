// Calling the server, and asking for its key. A page that imports this has an empty <form id="key-form" hidden>,
// and hears "keychange" on the document once the server has accepted a key.

import { byId, element, say } from "./elements.js";

const KEY_ITEM = "umbrage-key";

const keyForm = byId("key-form");
const keyField = Object.assign(element("input"), {
  id: "key",
  type: "password",
  autocomplete: "off",
  required: true,
  pattern: "\\s*[!-~]+\\s*",
  title: "A key has no spaces or accents.",
});
const keyStatus = Object.assign(element("p"), { id: "key-status", role: "alert" });
keyForm.className = "card";
keyForm.replaceChildren(
  Object.assign(element("label", "", "This server needs its API key"), { htmlFor: "key" }),
  keyField,
  element("button", "primary", "Use key"),
  keyStatus,
);

keyForm.addEventListener("submit", async (event) => {
  event.preventDefault();
  const key = keyField.value.trim();
  say(keyStatus, "");
  try {
    await send("v1/analyze/batch", asJson({ texts: [] }), key);
  } catch (error) {
    say(keyStatus, error.message, { isProblem: true });
    if (keyField.value.trim() === key) keyField.select();
    return;
  }
  // For this tab only, so that the key does not stay behind on a shared computer.
  sessionStorage.setItem(KEY_ITEM, key);
  keyForm.reset();
  keyForm.hidden = true;
  document.dispatchEvent(new Event("keychange"));
});

export function askForKeyIfMissing() {
  keyForm.hidden = sessionStorage.getItem(KEY_ITEM) !== null;
}

/**
 * Like fetch, with the key. Any failure is an Error whose message is fit to show.
 * If the server answered, the error also has its `status`, and the other fields of its refusal.
 */
export async function call(path, options = {}) {
  const key = sessionStorage.getItem(KEY_ITEM);
  try {
    return await send(path, options, key);
  } catch (error) {
    // The refusal of an earlier key may arrive after the next one has been entered.
    if (error.status === 401 && key === sessionStorage.getItem(KEY_ITEM)) keyForm.hidden = false;
    throw error;
  }
}

export async function postJson(path, body) {
  return (await call(path, asJson(body))).json();
}

export function asJson(body) {
  return { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
}

async function send(path, options, key) {
  const headers = { ...options.headers, ...(key && { Authorization: `Bearer ${key}` }) };
  const response = await fetch(path, { ...options, headers }).catch(() => {
    throw new Error("The server does not answer. Is it still running?");
  });
  if (response.ok) return response;
  const { status } = response;
  const refusal = (await response.json().catch(() => null))?.error;
  const error = Object.assign(new Error(`The server answered with error ${status}.`), refusal, { status });
  if (status === 401) error.message = key ? "The server did not accept that API key." : "Enter the API key above.";
  throw error;
}
