// Drawing the review page from the server's overview.

import { byId, element, markedText } from "./elements.js";

const SILENT_SECONDS = 15 * 60;
const PREVIEW_CHARACTERS = 120;
const STATES = {
  due: "about to be done",
  started: "under way",
  done: "done",
  skipped: "not needed",
  failed: "failed",
  unsure: "may have happened",
  cancelled: "called off",
};
const DATES = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

const when = (seconds) => DATES.format(seconds * 1000);
const actionName = ({ kind, minutes }) => (kind === "timeout" ? `time out for ${minutes} min` : kind);
export const waitingActions = (item) => item.actions.filter(({ state }) => state === "waiting");

export function showPost(item) {
  byId("empty").hidden = Boolean(item);
  byId("post").hidden = byId("verdicts").hidden = !item;
  if (!item) return;
  const { post } = item;
  byId("author").textContent = post.author;
  byId("origin").textContent = `${item.source}, ${when(post.written_at)}`;
  linkTo(byId("link"), post.url);
  byId("text").replaceChildren(item.analysis ? markedText(post.text, item.analysis) : post.text);
  byId("text").scrollTop = 0;
  byId("edited").hidden = !item.edited_since;
  byId("why").replaceChildren(item.why, " ", element("span", "quiet", `Model: ${item.model}`));
  const { approved, rejected } = item.record;
  byId("record").textContent = `${approved} found toxic by a reviewer, ${rejected} found fine`;

  const waiting = waitingActions(item);
  const automatic = item.actions.filter((action) => !waiting.includes(action));
  byId("automatic").textContent =
    automatic.map((action) => `${actionName(action)} (${STATES[action.state]})`).join(", ") || "nothing";
  byId("waiting").textContent = waiting.map(actionName).join(", ") || "it is recorded as toxic; nothing else is done";
  byId("waiting").classList.toggle("acts", waiting.length > 0);
  byId("spare").hidden = !waiting.length;
}

export function showQueue(items, current, select) {
  const entries = items.map((item) => {
    const preview = element("bdi", "quiet", item.post.text.slice(0, PREVIEW_CHARACTERS));
    const button = element("button", "", element("bdi", "", item.post.author), preview);
    button.ariaCurrent = String(item.id === current?.id);
    button.addEventListener("click", () => select(item));
    return element("li", "", button);
  });
  byId("queue").replaceChildren(...entries);
}

export function showTotals({ waiting, sources, labels, retention_days }) {
  byId("count").textContent = `${waiting.toLocaleString()} waiting`;
  byId("retention").textContent = `Posts and verdicts are deleted after ${retention_days} days.`;
  byId("export").textContent = `Download verdicts (${labels.toLocaleString()})`;
  byId("export").disabled = !labels;
  const none = element("li", "quiet", "umbrage moderate has not yet run with this database.");
  byId("sources").replaceChildren(...(sources.length ? sources.map(sourceEntry) : [none]));
}

function sourceEntry({ name, read_until, problem }) {
  const silent = Date.now() / 1000 - read_until > SILENT_SECONDS;
  const trouble = problem || (silent ? "Is umbrage moderate running? Approved actions wait for it." : "");
  const progress = `: read up to ${when(read_until)}. `;
  return element("li", "", element("strong", "", name), progress, element("span", "problem", trouble));
}

export function showActions(actions, retry) {
  const entries = actions.map((action) => {
    const author = linkTo(element("a", "", element("bdi", "", action.author)), action.url);
    const needsCare = ["failed", "unsure"].includes(action.state);
    const entry = element(
      "li",
      "",
      element("span", "quiet", when(action.changed_at)),
      element("span", "", `${actionName(action)}: `, author),
      element("span", needsCare ? "problem" : "", `${STATES[action.state]}. ${action.note}`),
    );
    if (action.state === "failed") {
      const button = element("button", "", "Try again");
      button.addEventListener("click", () => retry(action));
      entry.append(button);
    }
    return entry;
  });
  byId("actions").replaceChildren(...entries);
}

/** A post's address is chosen by its author's server, and could be a script. */
function linkTo(anchor, url) {
  if (/^https?:\/\//i.test(url)) anchor.href = url;
  else anchor.removeAttribute("href");
  anchor.rel = "noreferrer";
  anchor.target = "_blank";
  return anchor;
}
