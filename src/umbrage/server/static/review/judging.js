// Giving verdicts and undoing them. The desk moves on at once, and the server hears of it in the background.

import { byId, capitalised, say } from "../elements.js";
import { approvedActions } from "./bar.js";
import { ifChanged } from "./parts.js";
import { forgetRequests, listsWaitingPosts, nextFree, state } from "./queue.js";
import { randomId, save } from "./saving.js";
import { ACTIONS, counted, findingName } from "./words.js";

const GLANCE_MS = 400; // nobody reads a post in less, and a bouncing key or a double tap comes sooner
const HOLD_SECONDS = 10; // as in the store

const given = []; // this tab's verdicts, for Undo: { ids, items }
let warnings = [];
let glance;
let countdown;

/** The posts that a verdict would settle. One that has a verdict is changed only on request. */
export function targets() {
  const { selected, current, correcting } = state;
  if (selected.size) return [...selected.values()];
  return current && (!current.verdict || current.verdict.id === correcting) ? [current] : [];
}

/** The buttons rest for a moment whenever they come to mean another post, or other actions. */
export function noteWhatIsShown() {
  const offers = state.current?.actions.filter(({ offered }) => offered).map(({ id }) => id);
  ifChanged("meaning", state.selected.size > 0 || [state.current?.id, offers], () => {
    if (!state.selected.size) rest();
  });
}

function rest() {
  const setResting = (isResting) => {
    for (const button of byId("verdicts").children) button.ariaDisabled = isResting;
  };
  setResting(true);
  clearTimeout(glance);
  glance = setTimeout(setResting, GLANCE_MS, false);
}

export function isTooSoon({ currentTarget, detail: clicks }) {
  if (clicks) currentTarget.blur(); // or Space, meant to scroll, would press it again
  const tooSoon = clicks > 1 || currentTarget.ariaDisabled === "true" || byId("desk").ariaBusy === "true";
  byId("hint").hidden = !tooSoon;
  return tooSoon;
}

export async function judge(finding, { draw, refresh }) {
  const items = targets();
  const approved = finding === "toxic" ? approvedActions() : [];
  const isApproved = (id) => approved.some(({ ids }) => ids.includes(id));
  const verdicts = items.map(({ id, actions, verdict }) => ({
    id: randomId(),
    post: id,
    finding,
    approve: actions.map((action) => action.id).filter(isApproved),
    replaces: verdict?.id ?? null,
  }));
  const entry = { ids: verdicts.map(({ id }) => id), items };
  given.push(entry);
  moveOn(items, verdicts);
  draw();

  const effects = approved.map(({ name }) => name).join(", ");
  const summary = `${capitalised(effects || findingName(finding, items[0]))} (${subject(items)}).`;
  const { conflicts, carried_out } = await send("/verdicts", { verdicts }, entry.ids);
  entry.ids = entry.ids.filter((id) => !conflicts[id]);
  if (!entry.ids.length && given.includes(entry)) given.splice(given.indexOf(entry), 1);
  report(summary, conflicts, entry.ids.length, finding === "fine" ? carried_out : []);
  if (approved.length && entry.ids.length && given.at(-1) === entry) countDown();
  refresh();
}

/** Shows the verdicts as if they were saved. In the queue, the next free post is opened. */
function moveOn(items, verdicts) {
  const { moderator, current, overview } = state;
  const byPost = new Map(verdicts.map((verdict) => [verdict.post, { ...verdict, moderator, given_at: overview.now }]));
  const judged = (item) => (byPost.has(item.id) ? { ...item, verdict: byPost.get(item.id) } : item);
  state.selected.clear();
  state.items = state.items.map(judged);
  const next = nextFree();
  if (current && byPost.has(current.id)) {
    const staysOpen = !listsWaitingPosts() && (items[0].verdict || !next);
    state.current = staysOpen ? judged(current) : next;
  }
  if (listsWaitingPosts()) state.items = state.items.filter(({ verdict }) => !verdict);
  state.correcting = null;
  rest();
}

export async function undoLast(effects) {
  const { ids, items } = given.pop();
  state.selected.clear();
  state.current = items[0];
  byId("desk").dataset.pane = "post";
  await undo(ids, items, effects);
}

/** Undoes the verdict that stands on the open post, whoever gave it. */
export async function withdraw(effects) {
  await undo([state.current.verdict.id], [state.current], effects);
}

async function undo(ids, items, { draw, refresh }) {
  draw();
  const { conflicts, carried_out } = await send("/verdicts/undo", { ids }, ids);
  report(`Undone (${subject(items)}).`, conflicts, ids.length - Object.keys(conflicts).length, carried_out);
  refresh();
}

async function send(path, body, ids) {
  forgetRequests();
  clearInterval(countdown);
  byId("hold").textContent = "";
  byId("hint").hidden = true;
  warnings = [];
  tell("Saving…");
  const onDelay = (error) => tell(`Not saved yet. ${error.message} This page keeps trying.`, true);
  try {
    return await save(path, { moderator: state.moderator, ...body }, onDelay);
  } catch (error) {
    return { conflicts: Object.fromEntries(ids.map((id) => [id, error.message])), carried_out: [] };
  }
}

function report(summary, conflicts, successes, carriedOut) {
  const reasons = Object.values(conflicts);
  const lasting = carriedOut.map((kind) => ACTIONS[kind]).join(", ");
  if (reasons.length) {
    warnings.push(successes ? `${successes} saved, ${reasons.length} not.` : "Not saved.", ...new Set(reasons));
  } else if (lasting) warnings.push(summary, `Already done, and only the platform can reverse it: ${lasting}.`);
  tell(reasons.length || lasting ? "" : summary);
}

/** Warnings stay until the moderator's next step, so that the news of a later verdict cannot hide them. */
function tell(message, isProblem = false) {
  say(byId("outcome"), [...warnings, message].join(" ").trim(), { isProblem: isProblem || warnings.length > 0 });
  byId("undo").disabled = !given.length;
}

function countDown() {
  const end = Date.now() + HOLD_SECONDS * 1000;
  const show = () => {
    const left = Math.ceil((end - Date.now()) / 1000);
    byId("hold").textContent = left > 0 ? `Acts in ${left} s` : "";
    if (left <= 0) clearInterval(countdown);
  };
  clearInterval(countdown);
  countdown = setInterval(show, 1000);
  show();
}

const subject = (items) => (items.length > 1 ? counted(items.length, "post") : items[0].post.author);
