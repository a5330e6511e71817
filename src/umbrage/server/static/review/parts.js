// Small pieces that several parts of the desk draw.

import { element, kindTag, markedText } from "../elements.js";

const EXCERPT_CHARACTERS = 160;
const LEAD_CHARACTERS = 40;

const drawn = new Map();

/** Draws only when the data has changed: drawing again would lose the focus, and any selected text. */
export function ifChanged(part, data, draw) {
  const state = JSON.stringify([data]);
  if (drawn.get(part) !== state) draw();
  drawn.set(part, state);
}

export function button(className, onClick, ...children) {
  const made = element("button", className, ...children);
  made.addEventListener("click", onClick);
  return made;
}

export function urgentFirst(kinds) {
  const isUrgent = (kind) => ["threat", "self_harm"].includes(kind);
  return kinds.toSorted((a, b) => isUrgent(b) - isUrgent(a));
}

export function kindTags({ kinds, analysis }) {
  if (!analysis) return [element("span", "tag", "Too long to judge")];
  return urgentFirst(kinds).map(kindTag);
}

/** The whole text. Words of distress are not marked as if they were abuse. */
export function fullText({ post, analysis, self_harm }) {
  return analysis && !self_harm ? markedText(post.text, analysis) : post.text;
}

/** A few lines, from shortly before the first marked word. */
export function excerpt(item) {
  const characters = Array.from(item.post.text);
  const spans = item.analysis?.spans ?? [];
  const first = spans[0]?.start ?? 0;
  const start = first > 2 * LEAD_CHARACTERS ? first - LEAD_CHARACTERS : 0;
  const end = Math.min(characters.length, start + EXCERPT_CHARACTERS);
  const moved = spans
    .filter((span) => span.start >= start && span.start < end)
    .map((span) => ({ start: span.start - start, end: Math.min(span.end, end) - start }));
  const post = { text: characters.slice(start, end).join("") };
  const text = fullText({ ...item, post, analysis: { spans: moved, targets: [] } });
  return element("bdi", "excerpt", start ? "… " : "", text, end < characters.length ? " …" : "");
}

/** A post's address is chosen by its author's server, and could be a script. */
export function linkTo(anchor, url) {
  if (/^https?:\/\//i.test(url)) anchor.href = url;
  else anchor.removeAttribute("href");
  return Object.assign(anchor, { rel: "noreferrer", target: "_blank" });
}
