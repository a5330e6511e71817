// Working through the review queue. Each key presses the button that names it in aria-keyshortcuts.

import { askForKeyIfMissing, call } from "./api.js";
import { byId, say } from "./elements.js";
import { showActions, showPost, showQueue, showTotals, waitingActions } from "./review-view.js";

const REFRESH_MS = 3000;

const confirmation = byId("confirmation");
const drawn = new Map();
let items = [];
let current; // changes only by the reviewer's own doing, so that no verdict lands on a post they did not see
let lastDecided;
let working = false;
let requests = 0;

async function refresh() {
  const request = ++requests;
  try {
    const overview = await (await call("v1/review")).json();
    if (request !== requests) return;
    byId("trouble").textContent = "";
    byId("desk").hidden = false;
    items = overview.items;
    select(current ? (items.find(({ id }) => id === current.id) ?? current) : items[0]);
    showTotals(overview);
    ifChanged("actions", overview.actions, () => showActions(overview.actions, retry));
  } catch (error) {
    byId("trouble").textContent = error.message;
    byId("key").focus(); // if the key is being asked for again
  }
}

function select(item) {
  current = item;
  ifChanged("post", item, () => showPost(item));
  ifChanged("queue", [items.map(({ id }) => id), item?.id], () => showQueue(items, item, select));
}

/** Drawing again would lose the focus, and any selected text. */
function ifChanged(part, data, draw) {
  const state = JSON.stringify([data]);
  if (drawn.get(part) !== state) draw();
  drawn.set(part, state);
}

/** Sends one change at a time, and then shows its outcome. */
async function change(path, body, onDone) {
  if (working) return;
  working = byId("desk").ariaBusy = true;
  try {
    const headers = { "Content-Type": "application/json" };
    await call(`v1/review/${path}`, { method: "POST", headers, body: JSON.stringify(body) });
    say(byId("outcome"), onDone());
    await refresh();
  } catch (error) {
    say(byId("outcome"), error.message, { isProblem: true });
    await refresh();
    if (!items.includes(current)) select(items[0]);
  }
  byId("undo").hidden = !lastDecided;
  working = byId("desk").ariaBusy = false;
}

function decide(verdict, outcome) {
  const item = current;
  change(`posts/${item.id}`, verdict, () => {
    lastDecided = item;
    items = items.filter(({ id }) => id !== item.id);
    select(items.find(({ id }) => id > item.id) ?? items[0]);
    return outcome;
  });
}

function retry(action) {
  change(`actions/${action.id}/retry`, {}, () => "It will be tried again.");
}

function step(offset) {
  select(items[items.indexOf(current) + offset] ?? current);
  byId("queue").querySelector("[aria-current=true]")?.scrollIntoView({ block: "nearest" });
}

const approve = () => decide({ toxic: true, act: true }, "Approved.");

const BUTTONS = {
  approve() {
    if (!waitingActions(current).some(({ kind }) => kind === "suspend")) return approve();
    byId("suspect").textContent = current.post.author;
    if (!working) confirmation.showModal();
  },
  confirm() {
    confirmation.close();
    approve();
  },
  cancel: () => confirmation.close(),
  reject: () => decide({ toxic: false }, "Rejected."),
  spare: () => decide({ toxic: true }, "Recorded as toxic, with no action."),
  next: () => step(1),
  previous: () => step(-1),
  undo: () =>
    change(`posts/${lastDecided.id}/undo`, {}, () => {
      select(lastDecided);
      lastDecided = undefined;
      return "Undone.";
    }),
  async export() {
    const link = document.createElement("a");
    link.download = `labels-${new Date().toISOString().slice(0, 10)}.jsonl`;
    try {
      link.href = URL.createObjectURL(await (await call("v1/review/labels")).blob());
      link.click();
    } catch (error) {
      byId("trouble").textContent = error.message;
    }
  },
};
for (const [id, press] of Object.entries(BUTTONS)) byId(id).addEventListener("click", press);

document.addEventListener("keydown", (event) => {
  // A key that is held down must not run through the queue.
  if (event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.target.matches("input") && event.target.checkVisibility()) return;
  // On a keyboard of another script, the key's place stands for its letter.
  const letter = /^[a-z]$/i.test(event.key) ? event.key.toUpperCase() : event.code.match(/^Key(.)$/)?.[1];
  const button = (confirmation.open ? confirmation : byId("desk")).querySelector(`[aria-keyshortcuts="${letter}"]`);
  if (button?.checkVisibility()) button.click();
});
document.addEventListener("keychange", refresh);

askForKeyIfMissing();
if (byId("key-form").hidden) refresh();
else byId("key").focus();
setInterval(() => byId("key-form").hidden && !working && refresh(), REFRESH_MS);
