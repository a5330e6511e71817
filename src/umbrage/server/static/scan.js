// Sending a chosen or dropped file to be scanned, and offering the result for download.

import { call } from "./api.js";
import { byId, say } from "./elements.js";

const form = byId("scan");
const download = byId("download");
let file = null;
let running = null;

byId("file").addEventListener("change", ({ target }) => {
  choose([...target.files]);
  target.value = ""; // so that the same file, once mended, can be chosen again
});
form.addEventListener("submit", (event) => {
  event.preventDefault();
  scan();
});
byId("cancel").addEventListener("click", () => running.abort());
document.addEventListener("keychange", () => download.hidden && scan());

// The whole page takes a drop, since a near miss would make the browser leave it and open the file.
for (const type of ["dragover", "dragleave", "drop"]) {
  document.addEventListener(type, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    form.classList.toggle("dragging", type === "dragover");
    if (type === "drop") choose([...event.dataTransfer.files]);
  });
}

function choose(files) {
  if (files.length > 1) say(byId("scan-status"), "Drop one file at a time.", { isProblem: true });
  if (files.length !== 1) return;
  // Options that were given for one file would misread the next.
  if (file && file.name !== files[0].name) form.reset();
  [file] = files;
  byId("again").disabled = false;
  form.scrollIntoView({ block: "nearest" });
  scan();
}

async function scan() {
  if (!file) return;
  running?.abort();
  const own = (running = new AbortController());
  URL.revokeObjectURL(download.href);
  download.hidden = true;
  showState(`Scanning ${file.name}…`, { isRunning: true });
  try {
    const response = await call(`v1/scan?${options()}`, { method: "POST", body: file, signal: own.signal });
    offer(await response.blob(), response.headers);
  } catch (error) {
    if (own !== running) return;
    if (own.signal.aborted) return showState("Cancelled.");
    showState(error.message, { isProblem: true });
    if (error.message.includes(" --")) byId("options").open = true;
  }
}

function options() {
  const given = [...new FormData(form)].filter(([, value]) => value !== "");
  return new URLSearchParams({ format: file.name.split(".").pop(), ...Object.fromEntries(given) });
}

function offer(table, headers) {
  const { rows, toxic, failed, text_column, notes } = JSON.parse(headers.get("Umbrage-Summary"));
  const [, suffix] = headers.get("Content-Disposition").match(/(\.\w+)"$/);
  download.href = URL.createObjectURL(table);
  download.download = `${file.name.replace(/\.[^.]*$/, "")}-scanned${suffix}`;
  download.textContent = `Download ${download.download}`;
  download.hidden = false;
  const sentences = [
    `Scanned ${rows.toLocaleString("en")} ${rows === 1 ? "row" : "rows"} of the column “${text_column}”:`,
    `${toxic.toLocaleString("en")} toxic.`,
    failed ? `No verdict for ${failed.toLocaleString("en")}: see umbrage_error.` : "",
    ...notes,
  ];
  showState(sentences.filter(Boolean).join(" "));
}

function showState(message, { isRunning = false, isProblem = false } = {}) {
  say(byId("scan-status"), message, { isProblem });
  byId("scan-progress").hidden = byId("cancel").hidden = !isRunning;
}
