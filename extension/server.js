// The only place from which a page's text leaves the browser.
// Any failure is an Error whose message is fit to show. It does not name the server, since pages can read it.

// The browser stops a service worker whose fetch takes more than 30 seconds.
const ANALYSIS_TIMEOUT_MS = 25_000;
const STATUS_TIMEOUT_MS = 4_000;
const NOT_UMBRAGE = "What answers at the server's address is not an Umbrage server.";

/** The server's analyses of the texts. */
export async function analyze(texts, settings, timeout = ANALYSIS_TIMEOUT_MS) {
  const { results } = await request("v1/analyze/batch", settings, timeout, { texts });
  if (results?.length !== texts.length) throw new Error(NOT_UMBRAGE);
  return results;
}

/** The name of the server's model, if the server is there and accepts the key. */
export async function connect(settings) {
  await analyze([], settings, STATUS_TIMEOUT_MS);
  return (await request("health", settings, STATUS_TIMEOUT_MS)).model;
}

async function request(path, { server, key }, timeout, body) {
  const response = await fetch(`${server}/${path}`, {
    ...(body && { method: "POST", body: JSON.stringify(body) }),
    headers: { "Content-Type": "application/json", ...(key && { Authorization: `Bearer ${key}` }) },
    credentials: "omit",
    redirect: "error", // a redirect would take the texts to a host that the user did not choose
    signal: AbortSignal.timeout(timeout),
  }).catch(() => {
    throw new Error("The server does not answer. Start it with “umbrage serve”.");
  });
  if (response.status === 401) {
    throw new Error(key ? "The server did not accept the API key." : "The server needs its API key.");
  }
  const answer = await response.json().catch(() => null);
  if (!response.ok || !answer) throw new Error(answer?.error?.message ?? NOT_UMBRAGE);
  return answer;
}
