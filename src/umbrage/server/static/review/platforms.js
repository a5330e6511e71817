// How the platforms and the actions fare, and the warning that leads there.

import { call, postJson } from "../api.js";
import { byId, capitalised, element } from "../elements.js";
import { button, ifChanged, linkTo } from "./parts.js";
import { ACTIONS, STATES, actionName, counted, number, when } from "./words.js";

const SILENT_SECONDS = 15 * 60;
const READ_NOTICES = "umbrage-read-notices";

/** `attempt` runs a request, and shows its failure or its effect. */
export function showPlatforms({ overview, tab }, attempt) {
  const { failures, actions, labels, retention_days: days, now } = overview;
  const sources = overview.sources.map((source) => ({ ...source, problem: source.problem || silence(source, now) }));
  showWarning(sources, failures, tab === "platforms");

  showList("sources", sources, sourceEntry, "umbrage moderate has not yet run with this database.");
  byId("failed").hidden = !failures.length;
  showList("failures", failures, (cause) => failureEntry(cause, attempt));
  showList("actions", actions.filter(({ state }) => state !== "failed"), actionEntry, "None so far.");
  byId("retention").textContent = `Posts and verdicts are deleted after ${counted(days, "day")}.`;
  byId("export").textContent = `Download verdicts (${number(labels)})`;
  byId("export").disabled = !labels;
}

export async function downloadVerdicts() {
  const link = element("a");
  link.download = `labels-${new Date().toISOString().slice(0, 10)}.jsonl`;
  link.href = URL.createObjectURL(await (await call("v1/review/labels")).blob());
  link.click();
}

function showList(id, data, entry, ifEmpty) {
  const none = ifEmpty ? [element("li", "quiet", ifEmpty)] : [];
  ifChanged(id, data, () => byId(id).replaceChildren(...(data.length ? data.map(entry) : none)));
}

function silence({ read_until }, now) {
  return now - read_until > SILENT_SECONDS ? "Is umbrage moderate running? Approved actions wait for it." : "";
}

/** A notice stands for months, so it is pressed on a moderator only until they have read it. */
function showWarning(sources, failures, isOpen) {
  const notices = sources.flatMap(({ name, notices }) => notices.map((notice) => `${name}: ${notice}`));
  if (isOpen) localStorage.setItem(READ_NOTICES, JSON.stringify(notices));
  const read = JSON.parse(localStorage.getItem(READ_NOTICES)) ?? [];
  const failed = failures.reduce((sum, { count }) => sum + count, 0);
  const faults = [
    ...sources.filter(({ problem }) => problem).map(({ name, problem }) => `${name}: ${problem}`),
    ...(failed ? [`${counted(failed, "action")} failed.`] : []),
  ];
  const warnings = [...faults, ...notices.filter((notice) => !read.includes(notice))];
  byId("troubles").textContent = warnings.length || "";
  byId("warning").hidden = isOpen || !warnings.length;
  byId("warning").textContent = warnings.join(" ");
}

function sourceEntry({ name, read_until, problem, notices }) {
  return element(
    "li",
    "",
    element("p", "", element("strong", "", name), element("span", "quiet", ` read up to ${when(read_until)}`)),
    element("p", "problem", problem),
    ...notices.map((notice) => element("p", "notice", notice)),
  );
}

function failureEntry({ source, note, count, kinds }, attempt) {
  const retry = () => attempt(() => postJson("v1/review/actions/retry", { source, note }));
  const what = `${counted(count, "action")} on ${source}: ${kinds.map((kind) => ACTIONS[kind]).join(", ")}`;
  const cause = element("div", "", element("strong", "", what), element("p", "problem", note));
  return element("li", "", cause, button("", retry, count > 1 ? `Try all ${number(count)} again` : "Try again"));
}

function actionEntry(action) {
  const author = linkTo(element("a", "", element("bdi", "", action.author)), action.url);
  return element(
    "li",
    "",
    element("span", "quiet", when(action.changed_at)),
    element("span", "", `${capitalised(actionName(action))}: `, author),
    element("span", action.state === "unsure" ? "problem" : "", `${capitalised(STATES[action.state])}. ${action.note}`),
  );
}
