// Drawing the list of posts, with its filters and pages.

import { byId, capitalised, element } from "../elements.js";
import { CATEGORY_WORDS } from "../words.js";
import { button, excerpt, ifChanged, kindTags, urgentFirst } from "./parts.js";
import { FINDINGS, age, findingName, number, recordSummary } from "./words.js";

const PAGE_SIZE = 50;

/** Self-harm is never settled in bulk: each such post needs a person. */
export const isSelectable = (item) => !item.verdict && !item.self_harm;

export function showFilters({ tab, scope, overview }) {
  const { kinds, sources, moderators } = overview;
  const kindChoices = urgentFirst(Object.keys(CATEGORY_WORDS))
    .filter((kind) => kinds[kind] || kind === byId("kind").value)
    .map((kind) => [kind, `${capitalised(CATEGORY_WORDS[kind])} (${number(kinds[kind] ?? 0)})`]);
  offer("kind", "All kinds", kindChoices);
  offer("source", "All platforms", sources.map(({ name }) => [name, name]));
  offer("finding", "All verdicts", Object.entries(FINDINGS));
  offer("moderator", "All moderators", moderators.map((name) => [name, name]));
  const isHistory = tab === "history" && !scope;
  byId("order").hidden = isHistory;
  byId("finding").hidden = byId("moderator").hidden = !isHistory;
  byId("source").hidden = sources.length < 2;
  byId("scope").hidden = !scope;
  byId("scope-name").textContent = scope?.name ?? "";
  const [first] = overview.items;
  byId("scope-record").textContent = first && first.author_key === scope?.query.author ? recordSummary(first.record) : "";
}

function offer(id, all, choices) {
  const select = byId(id);
  if (select.matches(":focus") && select.options.length) return; // its menu may be open
  ifChanged(id, choices, () => {
    const { value } = select;
    select.replaceChildren(new Option(all, ""), ...choices.map(([key, name]) => new Option(name, key)));
    select.value = value;
  });
}

export function showRows({ items, current, selected, claims, overview }, { open, toggle }) {
  // Rows that stay are left in place, so that they keep the focus while others come and go.
  const list = byId("rows");
  const keys = items.map(({ id, verdict }) => `${id} ${verdict?.id}`);
  for (const entry of [...list.children]) if (!keys.includes(entry.dataset.key)) entry.remove();
  for (const [index, item] of items.entries()) {
    const entry = [...list.children].find(({ dataset }) => dataset.key === keys[index]) ?? row(item, open, toggle);
    entry.dataset.key = keys[index];
    if (entry !== list.children[index]) list.insertBefore(entry, list.children[index]);
    entry.querySelector("button").ariaCurrent = item.id === current?.id;
    entry.querySelector("input").checked = selected.has(item.id);
    entry.querySelector(".age").textContent = age(overview.now - item.post.written_at);
    entry.querySelector(".claim").textContent = claims.others[item.id] ? `With ${claims.others[item.id]}` : "";
  }
  ifChanged("current row", current?.id, scrollToCurrentRow);

  const selectable = items.filter(isSelectable);
  byId("all").hidden = !selectable.length;
  byId("select-all").checked = selectable.every(({ id }) => selected.has(id));
  const { page, pages, matching } = overview;
  const before = (page - 1) * PAGE_SIZE;
  const range = `${number(before + 1)}–${number(Math.min(matching, before + PAGE_SIZE))}`;
  byId("position").textContent = matching ? `${range} of ${number(matching)}` : "No posts";
  byId("previous-page").disabled = page === 1;
  byId("next-page").disabled = page === pages;
}

export function scrollToCurrentRow() {
  byId("rows").querySelector("[aria-current=true]")?.scrollIntoView({ block: "nearest" });
}

function row(item, open, toggle) {
  const tick = Object.assign(element("input"), { type: "checkbox", disabled: !isSelectable(item) });
  tick.ariaLabel = `Select the post by ${item.post.author}`;
  tick.addEventListener("change", () => toggle(item.id));
  const { verdict } = item;
  const outcome = verdict && [findingName(verdict.finding, item), verdict.moderator].filter(Boolean).join(" · ");
  const tags = [...(verdict ? [element("span", `tag found ${verdict.finding}`, outcome)] : []), ...kindTags(item)];
  const top = [element("bdi", "", item.post.author), element("span", "claim"), element("span", "age")];
  const lines = [element("span", "top", ...top), excerpt(item), element("span", "tags", ...tags)];
  return element("li", "", element("label", "", tick), button("", () => open(item.id), ...lines));
}
