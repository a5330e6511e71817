// Sending verdicts and undos in order, so that the moderator need not wait for the server.
// The server takes each once, however often it is sent. So after a lost answer, asking again tells what happened.

import { asJson, call } from "../api.js";

const PATIENCE_MS = 15_000;
const RETRY_MS = 1000;

let unsaved = 0;
let previous = Promise.resolve();

export const isSaving = () => unsaved > 0;

/** Resolves with the server's answer, or rejects with its refusal. `onDelay` hears of each failed try. */
export function save(path, body, onDelay) {
  unsaved++;
  const saved = previous.then(() => deliver(path, body, onDelay)).finally(() => unsaved--);
  previous = saved.catch(() => {});
  return saved;
}

/** One request, which gives up on a server that stays silent. */
export async function ask(path, body) {
  const options = { ...(body && asJson(body)), signal: AbortSignal.timeout(PATIENCE_MS) };
  return (await call(`v1/review${path}`, options)).json();
}

// crypto.randomUUID exists only on HTTPS and localhost.
export const randomId = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

async function deliver(path, body, onDelay) {
  while (true) {
    try {
      return await ask(path, body);
    } catch (error) {
      if (error.status < 500 && ![401, 408, 429].includes(error.status)) throw error;
      onDelay(error);
      await new Promise((resume) => setTimeout(resume, RETRY_MS));
    }
  }
}

addEventListener("beforeunload", (event) => isSaving() && event.preventDefault());
