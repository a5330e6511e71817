// The only place from which a page's text leaves the browser.

// The browser stops a service worker whose fetch takes more than 30 seconds.
const TIMEOUT_MS = 25_000;

/** The server's analyses of the texts. Any failure is an Error whose message is fit to show. */
export async function analyze(texts, { server, key }) {
  const response = await fetch(`${server}/v1/analyze/batch`, {
    method: "POST",
    headers: { "Content-Type": "application/json", ...(key && { Authorization: `Bearer ${key}` }) },
    body: JSON.stringify({ texts }),
    credentials: "omit",
    redirect: "error", // a redirect would take the texts to a host that the user did not choose
    signal: AbortSignal.timeout(TIMEOUT_MS),
  }).catch(() => {
    throw new Error(`No answer from ${server}. Start it with “umbrage serve”.`);
  });
  if (response.status === 401) throw new Error("The server needs its API key.");
  const body = await response.json().catch(() => null);
  if (body?.results?.length === texts.length) return body.results;
  throw new Error(body?.error?.message ?? `${server} does not answer as an Umbrage server does.`);
}
