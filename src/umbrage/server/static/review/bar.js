// The buttons that settle the open post, or the selected ones. Each is named by what it makes happen.

import { byId, capitalised, element } from "../elements.js";
import { ifChanged } from "./parts.js";
import { ACTIONS, actionName, counted, findingName, signature } from "./words.js";

const ticks = new Map(); // the moderator's own choices, by the action's name
let items = [];

const offersOf = (item) => item.actions.filter(({ offered }) => offered);

/** Shutting someone out, or acting on someone in distress, takes a choice of its own. */
function isTickedAtFirst(action, item) {
  if (item.verdict?.finding === "toxic") return action.state !== "cancelled";
  return action.kind !== "suspend" && !item.self_harm && !item.count_in_doubt;
}

/** The actions on offer, grouped by name, with the harshest first. */
function choices() {
  const rank = (action) => Object.keys(ACTIONS).indexOf(action.kind);
  const offers = items.flatMap((item) => offersOf(item).map((action) => ({ action, item })));
  offers.sort((a, b) => rank(a.action) - rank(b.action));
  return [...Map.groupBy(offers, ({ action }) => actionName(action))].map(([name, group]) => ({
    name,
    ids: group.map(({ action }) => action.id),
    ticked: ticks.get(name) ?? group.every(({ action, item }) => isTickedAtFirst(action, item)),
  }));
}

export const approvedActions = () => choices().filter(({ ticked }) => ticked);

/** `targets` are the posts that a verdict would settle. `settled` is an open post whose verdict stands. */
export function showBar(targets, settled) {
  const ids = targets.map(({ id }) => id);
  ifChanged("targets", ids, () => {
    // A tick never spreads to more posts. An untick holds while a selection grows or shrinks.
    const overlaps = items.some(({ id }) => ids.includes(id));
    for (const [name, ticked] of ticks) if (ticked || !overlaps) ticks.delete(name);
  });
  items = targets;
  byId("deciding").hidden = !targets.length;
  byId("settled").hidden = !settled;
  if (settled) {
    const { verdict } = settled;
    const finding = element("span", `tag found ${verdict.finding}`, findingName(verdict.finding, settled));
    byId("standing").replaceChildren(finding, ` ${signature(verdict)}`);
  }
  if (targets.length) showChoices();
}

function showChoices() {
  const offered = choices();
  const [{ self_harm: care }, ...others] = items;
  const state = [items.map(({ id }) => id), offered.map(({ name, ids }) => [name, ids])];
  ifChanged("ticks", state, () => byId("ticks").replaceChildren(...offered.map(tick)));
  for (const [index, box] of byId("ticks").querySelectorAll("input").entries()) box.checked = offered[index].ticked;
  byId("offers").hidden = !offered.length;
  byId("helped").hidden = !care;
  byId("toxic").hidden = care && !offered.length;

  const posts = others.length ? counted(items.length, "post") : "post";
  const effects = approvedActions().map(({ name }) => name);
  const deleted = items.every(({ actions }) => actions.some(({ kind, state }) => kind === "delete" && state === "done"));
  const breaks = others.length ? `${posts} break the rules` : "It breaks the rules";
  if (care) name("fine", "No concern", "Nobody is at risk");
  else if (deleted) name("fine", "Clear author", "Already deleted, but it was fine");
  else name("fine", `Keep ${posts}`, others.length ? "They are fine" : "It is fine");
  const nothing = care ? "Mark as toxic" : "Count as offence";
  if (effects.length) name("toxic", capitalised(effects.join(", ")), breaks);
  else name("toxic", nothing, `${breaks}${deleted ? "" : others.length ? ", but stay up" : ", but stays up"}`);
}

function name(id, effect, meaning) {
  byId(id).querySelector("strong").textContent = effect;
  byId(id).querySelector("small").textContent = meaning;
}

function tick({ name, ids }) {
  const key = name[0].toUpperCase();
  const box = Object.assign(element("input"), { type: "checkbox", ariaKeyShortcuts: key });
  box.addEventListener("change", () => {
    ticks.set(name, box.checked);
    showChoices();
  });
  const count = items.length > 1 ? ` (${ids.length})` : "";
  return element("label", "", box, capitalised(name) + count, element("kbd", "", key));
}
