// The review desk: what the moderator can do, and drawing the result.

import { askForKeyIfMissing } from "../api.js";
import { byId } from "../elements.js";
import { showBar } from "./bar.js";
import { isTooSoon, judge, noteWhatIsShown, targets, undoLast, withdraw } from "./judging.js";
import { listenForKeys } from "./keys.js";
import { isSelectable, scrollToCurrentRow, showFilters, showRows } from "./list.js";
import { downloadVerdicts, showPlatforms } from "./platforms.js";
import { choose, fetchPost, listsWaitingPosts, load, state } from "./queue.js";
import { showReader } from "./reader.js";
import { number } from "./words.js";

const REFRESH_MS = 3000;
const TYPING_PAUSE_MS = 250;

let isTurning = false; // to another list, whose first free post is to be opened
let refreshing = 0;
let typing;

const isReady = () => state.moderator && byId("key-form").hidden;

async function refresh() {
  refreshing++;
  try {
    if (await load({ anew: isTurning })) {
      isTurning = false;
      byId("trouble").textContent = "";
      draw();
    }
  } catch (error) {
    byId("trouble").textContent = error.message;
    byId("key").focus(); // if the key is being asked for again
  }
  refreshing--;
}

/** Runs a request that is no verdict, and shows its failure or its effect. */
async function attempt(request) {
  try {
    await request();
    await refresh();
  } catch (error) {
    byId("trouble").textContent = error.message;
  }
}

function draw() {
  const { tab, overview, current, selected } = state;
  byId("tabs").hidden = byId("me").hidden = false;
  byId("me").textContent = state.moderator;
  for (const name of ["queue", "history", "platforms"]) byId(`${name}-tab`).ariaCurrent = name === tab;
  byId("waiting").textContent = number(overview.waiting);
  document.title = `${overview.urgent ? `(${number(overview.urgent)} urgent) ` : ""}Review queue – Umbrage`;
  byId("desk").hidden = tab === "platforms";
  byId("desk").ariaBusy = isTurning;
  byId("desk").classList.toggle("selecting", selected.size > 0);
  byId("platforms").hidden = tab !== "platforms";
  showPlatforms(state, attempt);
  showFilters(state);
  showRows(state, { open, toggle });
  showBar(targets(), current && !targets().length ? current : null);
  showReader(state, emptyMessage(), { open, listAuthor, listCopies });
  noteWhatIsShown();
}

function emptyMessage() {
  const { tab, overview, items } = state;
  if (items.length) return "Other moderators have the posts that are left. You can still open them in the list.";
  if (tab === "history") return "No verdict matches.";
  if (overview.matching) return "Fetching the next posts…";
  return overview.waiting ? "No waiting post matches." : "Nothing is waiting. New posts appear here by themselves.";
}

/** A phone shows either the list or the post. */
function showPane(pane) {
  byId("desk").dataset.pane = pane;
  draw();
  scrollToCurrentRow();
}

function open(id) {
  attempt(async () => {
    choose(state.items.find((item) => item.id === id) ?? (await fetchPost(id)));
    state.selected.clear();
    isTurning = false;
    showPane("post");
  });
}

function step(offset) {
  const { current, claims, page, overview } = state;
  const items = state.items.filter(({ id }) => id === current?.id || !(listsWaitingPosts() && claims.others[id]));
  const place = items.findIndex(({ id }) => id === current?.id);
  const next = items[place < 0 ? 0 : place + offset];
  if (next) {
    choose(next);
    draw();
  } else if (page + offset >= 1 && page + offset <= overview.pages && !isTurning) turnTo(page + offset);
}

async function turnTo(page) {
  state.page = page;
  state.selected.clear();
  isTurning = true;
  draw();
  byId("rows").scrollTop = 0;
  await refresh();
}

function showTab(tab) {
  if (tab === "platforms") Object.assign(state, { tab });
  else {
    byId("filters").reset();
    Object.assign(state, { tab, scope: null });
    turnTo(1);
  }
  showPane(tab === "history" ? "list" : "post");
}

/** Lists related posts, and remembers the way back. */
function enterScope(name, query) {
  const filters = [...byId("filters").querySelectorAll("[name]")].map((field) => [field, field.value]);
  const from = state.scope?.from ?? { filters, page: state.page };
  byId("filters").reset();
  state.scope = { name, query, from };
  turnTo(1);
  showPane("list");
}

function leaveScope() {
  const { filters, page } = state.scope.from;
  for (const [field, value] of filters) field.value = value;
  state.scope = null;
  turnTo(page);
}

function listAuthor() {
  enterScope(`Posts by ${state.current.post.author}`, { state: "all", author: state.current.author_key });
}

function listCopies() {
  enterScope("Waiting posts with this text", { state: "waiting", copies: state.current.text_key });
}

function toggle(id) {
  const item = state.items.find((listed) => listed.id === id);
  if (!state.selected.delete(id) && item && isSelectable(item)) state.selected.set(id, item);
  draw();
}

function select(items) {
  state.selected = new Map(items.map((item) => [item.id, item]));
  draw();
}

function askForName() {
  byId("name-form").hidden = false;
  byId("name").value = state.moderator ?? "";
  byId("name").focus();
}

function start() {
  if (!byId("key-form").hidden) byId("key").focus();
  else if (state.moderator) refresh();
  else askForName();
}

const effects = { draw, refresh };
const CLICKS = {
  "queue-tab": () => showTab("queue"),
  "history-tab": () => showTab("history"),
  "platforms-tab": () => showTab("platforms"),
  warning: () => showTab("platforms"),
  me: askForName,
  "leave-scope": leaveScope,
  "select-all": ({ target }) => select(target.checked ? state.items.filter(isSelectable) : []),
  clear: () => select([]),
  "previous-page": () => turnTo(state.page - 1),
  "next-page": () => turnTo(state.page + 1),
  "to-list": () => showPane("list"),
  previous: () => step(-1),
  next: () => step(1),
  author: listAuthor,
  correct() {
    state.correcting = state.current.verdict.id;
    draw();
  },
  withdraw: (event) => event.detail < 2 && withdraw(effects),
  undo: (event) => event.detail < 2 && undoLast(effects),
  export: () => attempt(downloadVerdicts),
};
for (const finding of ["fine", "toxic", "helped"]) {
  CLICKS[finding] = (event) => isTooSoon(event) || judge(finding, effects);
}
for (const [id, press] of Object.entries(CLICKS)) byId(id).addEventListener("click", press);
listenForKeys(byId("desk"), { X: () => toggle(state.current?.id) });

byId("filters").addEventListener("input", ({ target }) => {
  clearTimeout(typing);
  if (target.type === "search") typing = setTimeout(turnTo, TYPING_PAUSE_MS, 1);
  else turnTo(1);
});
byId("filters").addEventListener("submit", (event) => {
  event.preventDefault();
  byId("search").blur();
});
// In a menu that keeps the focus, the next shortcut would choose an option.
byId("filters").addEventListener("change", ({ target }) => target.matches("select:hover") && target.blur());
byId("name-form").addEventListener("submit", (event) => {
  event.preventDefault();
  state.moderator = byId("name").value.trim();
  localStorage.setItem("umbrage-moderator", state.moderator);
  byId("name-form").hidden = true;
  start();
});
document.addEventListener("keychange", start);

askForKeyIfMissing();
start();
setInterval(() => isReady() && !refreshing && refresh(), REFRESH_MS);
// A browser slows the timers of a tab that is out of sight.
document.addEventListener("visibilitychange", () => isReady() && refresh());
