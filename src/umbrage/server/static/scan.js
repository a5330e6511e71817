// Sending a chosen or dropped file to be scanned, and saying how that went.

import { call } from "./api.js";
import { byId, say } from "./elements.js";
import { counted, hideFindings, showFindings } from "./scan-findings.js";
import { forgetUsedOptions, inOwnWords, namesAnOption, offerChoices, takeOptions } from "./scan-options.js";

let file = null;
let running = null;
let waitsForKey = false;

byId("file").addEventListener("change", ({ target }) => {
  if (target.files.length) choose(target.files[0]);
  target.value = ""; // so that the same file, once mended, can be chosen again
});
byId("options-form").addEventListener("submit", (event) => {
  event.preventDefault();
  scan();
});
byId("retry").addEventListener("click", scan);
byId("cancel").addEventListener("click", () => running.abort());
document.addEventListener("keychange", () => waitsForKey && scan());

// The whole page takes a drop, since a near miss would make the browser leave it and open the file.
for (const type of ["dragover", "dragleave", "drop"]) {
  document.addEventListener(type, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    byId("scan").classList.toggle("dragging", type === "dragover");
    if (type === "drop") takeDrop(event.dataTransfer);
  });
}

function takeDrop({ files, items }) {
  const isFolder = [...items].some((item) => item.webkitGetAsEntry()?.isDirectory);
  if (files.length === 1 && !isFolder) return choose(files[0]);
  running?.abort();
  running = null;
  hideFindings();
  showState("Drop one file at a time. To scan a folder, zip it first.", { isProblem: true });
}

function choose(chosen) {
  forgetUsedOptions();
  file = chosen;
  byId("again").disabled = false;
  scan();
}

async function scan() {
  if (!file) return;
  running?.abort();
  const own = (running = new AbortController());
  const options = takeOptions();
  waitsForKey = false;
  hideFindings();
  showState(`Scanning ${file.name}…`, { control: "cancel" });
  try {
    const query = new URLSearchParams({ ...options, name: file.name, findings: true });
    const response = await call(`v1/scan?${query}`, { method: "POST", body: file, signal: own.signal });
    const answer = await response.formData().catch(() => {
      throw new Error("The server's answer broke off.");
    });
    const findings = JSON.parse(await answer.get("findings").text());
    if (own !== running) return;
    showFindings(file.name, findings, answer.get("table"), answer.get("report"));
    showSummary(JSON.parse(response.headers.get("Umbrage-Summary")), findings.columns);
    byId("outcome").scrollIntoView({ block: "start", behavior: "smooth" });
  } catch (error) {
    // A browser refuses to send a file that has changed, and reports that as it would a lost connection.
    const hasChanged = !error.status && !(await isReadable(file));
    if (own !== running) return;
    if (own.signal.aborted) showState("Cancelled.", { control: "retry" });
    else if (hasChanged) showState(`${file.name} has changed or moved on disk. Choose it again.`, { isProblem: true });
    else showFailure(error, options);
  }
}

const isReadable = (file) => file.slice(0, 1).arrayBuffer().then(() => true, () => false);

function showSummary({ rows, toxic, failed, text_column, notes }, columns) {
  const sentences = [
    `Scanned ${counted(rows, "row")} of the column “${text_column}”: ${toxic.toLocaleString("en")} toxic.`,
    failed && `${counted(failed, "row")} got no verdict; the scanned file says why.`,
    ...notes.map(inOwnWords),
  ];
  showState(sentences.filter(Boolean).join(" "), { control: columns.length > 1 && "other-column" });
  byId("other-column").onclick = () => ask({ option: "column", choices: columns });
}

function showFailure({ status, message, question }, options) {
  waitsForKey = status === 401;
  if (question?.choices.length) {
    const preambles = {
      column: options.column && `Found no text in a column called “${options.column}”.`,
      encoding: `${options.sheet ?? file.name} is saved in another encoding.`,
      header_row: options.sheet && `Reading “${options.sheet}”.`,
    };
    return ask(question, preambles[question.option]);
  }
  if (namesAnOption(message)) byId("options").open = true;
  const isLasting = [400, 401, 413].includes(status);
  showState(inOwnWords(message), { isProblem: true, control: !isLasting && "retry" });
  if (waitsForKey) byId("key").focus();
}

function ask(question, preamble) {
  showState("");
  say(byId("scan-status"), [preamble, offerChoices(question)].filter(Boolean).join(" "));
  byId("outcome").scrollIntoView({ block: "start", behavior: "smooth" });
}

/** `control` is the id of the one button that goes with this state. */
function showState(message, { isProblem = false, control } = {}) {
  say(byId("scan-status"), message, { isProblem });
  for (const id of ["cancel", "retry", "other-column"]) byId(id).hidden = id !== control;
  byId("scan-progress").hidden = control !== "cancel";
  byId("choices").hidden = true;
  byId("outcome").scrollIntoView({ block: "nearest" });
}
