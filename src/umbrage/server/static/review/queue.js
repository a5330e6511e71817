// What the desk shows, and keeping it in step with the server and with other moderators.

import { byId } from "../elements.js";
import { ask, isSaving, randomId } from "./saving.js";

const IDLE_MS = 3 * 60_000;

sessionStorage.seat ??= randomId();

export const state = {
  moderator: localStorage.getItem("umbrage-moderator"),
  tab: "queue",
  scope: null, // one author's posts or one text's copies: { name, query, from }
  page: 1,
  overview: null,
  items: [],
  claims: { mine: [], others: {} },
  current: null, // a refresh never puts another post in its place, so no verdict lands on an unread one
  correcting: null, // the standing verdict that the moderator has chosen to change
  selected: new Map(),
};

let passedOver = new Set();
let version = 0;
let lastActive = Date.now();

for (const type of ["keydown", "pointerdown", "pointermove", "wheel"]) {
  addEventListener(type, () => (lastActive = Date.now()), { passive: true });
}

export const listsWaitingPosts = () => (state.scope ? state.scope.query.state === "waiting" : state.tab !== "history");

/** Makes answers that are on their way count for nothing, because the moderator has changed something since. */
export const forgetRequests = () => ++version;

/** Returns whether its answer is still the latest. With `anew`, the first free post of the list is opened. */
export async function load({ anew = false } = {}) {
  const request = forgetRequests();
  if (anew) passedOver.clear();
  const overview = await ask(`?${query()}`);
  const openId = state.current?.id;
  const open = anew || !openId ? null : (overview.items.find(({ id }) => id === openId) ?? (await fetchPost(openId)));
  const claims = await claim(open, overview.items);
  if (request !== version) return false;
  Object.assign(state, { overview, claims, page: overview.page });
  if (isSaving() && !anew) return true; // the server's list does not yet show the latest verdicts
  state.items = overview.items;
  if (anew || !state.current) state.current = nextFree() ?? (listsWaitingPosts() ? null : state.items[0]);
  else if (state.current.id === open?.id) state.current = open;
  for (const item of state.items) {
    if (item.verdict) state.selected.delete(item.id);
    else if (state.selected.has(item.id)) state.selected.set(item.id, item);
  }
  return true;
}

/** A post that has expired stays as it was last seen. */
export function fetchPost(id) {
  return ask(`/posts/${id}`).catch((error) => {
    if (error.status !== 404 || state.current?.id !== id) throw error;
    return state.current;
  });
}

/** Opens a post of the moderator's own choice. They have passed over those above it, which now come last. */
export function choose(item) {
  const above = state.items.slice(0, Math.max(0, state.items.findIndex(({ id }) => id === item.id)));
  passedOver = new Set(above.map(({ id }) => id));
  state.current = item;
}

/** The post to open next: the highest that has no verdict and no other moderator, also if it has only just come. */
export function nextFree() {
  return inTurn(state.items).find(({ id, verdict }) => !verdict && !state.claims.others[id]) ?? null;
}

const inTurn = (items) => items.toSorted((a, b) => passedOver.has(a.id) - passedOver.has(b.id));

function query() {
  const { tab, scope, page } = state;
  const filters = [...byId("filters").querySelectorAll("[name]")].map(({ name, value }) => [name, value]);
  const view = scope?.query ?? (tab === "history" ? { state: "settled", order: "judged" } : {});
  return new URLSearchParams({ ...Object.fromEntries(filters), ...view, page });
}

/** A moderator who has left, or is looking elsewhere, gives their posts back. */
function claim(open, items) {
  const isWorking = state.tab === "queue" && Date.now() - lastActive < IDLE_MS;
  const posts = isWorking ? [...(open ? [open] : []), ...inTurn(items)].map(({ id }) => id) : [];
  return ask("/claims", { moderator: state.moderator, seat: sessionStorage.seat, posts });
}
