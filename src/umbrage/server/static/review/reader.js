// Drawing the open post with all that is known around it, or the posts that are selected.

import { byId, capitalised, element, scrollToFirstMark } from "../elements.js";
import { GROUP_WORDS } from "../words.js";
import { button, excerpt, fullText, ifChanged, kindTags, linkTo } from "./parts.js";
import { STATES, actionName, counted, findingName, number, recordSummary, signature, when } from "./words.js";

export function showReader({ current, selected, claims }, emptyMessage, commands) {
  byId("selection").hidden = !selected.size;
  byId("post").hidden = !current || selected.size > 0;
  byId("empty").hidden = Boolean(current) || selected.size > 0;
  byId("empty").textContent = emptyMessage;
  ifChanged("selection", [...selected.keys()], () => showSelection([...selected.values()]));
  ifChanged("text", current?.id, () => current && showText(current));
  if (!current) return;
  const claimant = claims.others[current.id];
  ifChanged("context", [current, claimant], () => {
    byId("notes").replaceChildren(...notes(current, claimant, commands));
    byId("facts").replaceChildren(...facts(current, commands));
  });
  // Only a post that is laid out can be scrolled.
  ifChanged("scroll", [current.id, byId("text").checkVisibility()], scrollToMarks);
}

function showText(item) {
  const { post } = item;
  byId("author").replaceChildren(element("bdi", "", post.author));
  const channel = post.channel_names?.find((name) => !/^\d+$/.test(name)); // the others are IDs
  byId("origin").textContent = [item.source, channel, when(post.written_at)].filter(Boolean).join(" · ");
  linkTo(byId("link"), post.url);
  const groups = (item.analysis?.groups ?? []).map((group) => GROUP_WORDS[group]);
  const attacked = groups.length ? [element("span", "tag", `Against ${groups.join(", ")}`)] : [];
  byId("kinds").replaceChildren(...kindTags(item), ...attacked);
  byId("text").replaceChildren(fullText(item));
}

function scrollToMarks() {
  byId("post").scrollTop = 0;
  if (byId("text").checkVisibility()) scrollToFirstMark(byId("text"));
}

/** What could change the verdict. */
function notes(item, claimant, { open, listCopies }) {
  const note = (className, ...children) => element("li", className, ...children);
  const related = (subject, verdict) => {
    const finding = findingName(verdict.finding, item).toLowerCase();
    const latest = `${verdict.count > 1 ? "latest: " : ""}${signature(verdict)}`;
    return note("", button("link", () => open(verdict.post), subject), `: ${finding} (${latest}).`);
  };
  const version = ({ count, written_at }) =>
    count > 1 ? `${count} other versions` : `${written_at < item.post.written_at ? "An earlier" : "A later"} version`;
  const copy = ({ count }) => `${count > 1 ? `${number(count)} copies` : "A copy"} of this text`;
  const copies = `${counted(item.waiting_copies, "more post")} with this text`;
  return [
    item.self_harm &&
      note("care", "The author may need help. Reach out on the platform. This post never counts as an offence."),
    claimant && !item.verdict && note("", `${claimant} has this post open, or comes to it next.`),
    item.edited_since && note("", "The author has edited the post since. This is an earlier version."),
    item.count_in_doubt &&
      note("", "An offence that was counted here has been overturned since. Check the author's record before you act."),
    ...item.on_versions.map((verdict) => related(version(verdict), verdict)),
    ...item.on_copies.map((verdict) => related(copy(verdict), verdict)),
    item.waiting_copies > 0 && note("", "In the queue: ", button("link", listCopies, copies), "."),
  ].filter(Boolean);
}

function facts(item, { listAuthor }) {
  const actions = item.actions.filter(({ state }) => state !== "waiting").map(actionLine);
  const theirPosts = button("link", listAuthor, counted(item.record.flagged, "flagged post"));
  const verdicts = item.history.map((verdict) => verdictLine(verdict, item));
  return [
    ["Why it is here", [item.why]],
    ["Author's record", [theirPosts, `: ${recordSummary(item.record)}`]],
    ["Actions", actions],
    ["Verdicts", verdicts],
    ["Model", [item.model]],
  ]
    .filter(([, content]) => content.length)
    .flatMap(([name, content]) => [element("dt", "", name), element("dd", "", ...content)]);
}

function actionLine(action) {
  const isWithdrawn = action.withdrawn && action.state === "cancelled";
  const state = isWithdrawn ? "withdrawn, as the offences were counted anew" : STATES[action.state];
  return element("p", "", `${capitalised(actionName(action))}: ${state}. ${action.note}`);
}

function verdictLine(verdict, item) {
  const undone = `, undone${verdict.undone_by ? ` by ${verdict.undone_by}` : ""}`;
  const fate = verdict.id === item.verdict?.id ? "" : verdict.undone_at ? undone : ", corrected";
  return element("p", fate && "quiet", `${findingName(verdict.finding, item)} (${signature(verdict)})${fate}`);
}

function showSelection(items) {
  byId("selected").textContent = `${counted(items.length, "post")} selected`;
  const entries = items.map((item) => element("li", "", element("bdi", "quiet", item.post.author), excerpt(item)));
  byId("selected-texts").replaceChildren(...entries);
}
