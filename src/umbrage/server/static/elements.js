// Building the page's parts. Users' text only ever goes in as text nodes.

import { CATEGORY_WORDS } from "./words.js";

export const byId = (id) => document.getElementById(id);

export function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

export const capitalised = (words) => words[0].toUpperCase() + words.slice(1);

export function say(place, message, { isProblem = false } = {}) {
  place.textContent = message;
  place.classList.toggle("problem", isProblem);
}

/** The text, with an analysis's toxic words and targets marked. They may overlap. */
export function markedText(text, { spans, targets }) {
  const characters = Array.from(text); // the server counts code points, and JavaScript UTF-16 units
  const edges = [...spans, ...targets].flatMap(({ start, end }) => [start, end]);
  const cuts = [...new Set([0, characters.length, ...edges])].sort((a, b) => a - b);
  const pieces = cuts.slice(1).map((to, index) => {
    const from = cuts[index];
    const covers = ({ start, end }) => start <= from && to <= end;
    return { text: characters.slice(from, to).join(""), toxic: spans.some(covers), target: targets.some(covers) };
  });
  return markedPieces(pieces);
}

/** The same for a text that is already cut where its marks change. */
export function markedPieces(pieces) {
  const marked = new DocumentFragment();
  for (const { text, toxic, target } of pieces) {
    const marks = [toxic && "toxic", target && "target"].filter(Boolean);
    marked.append(marks.length ? element("mark", marks.join(" "), text) : text);
  }
  return marked;
}

/** Scrolls a box of marked text, and not the page, to its first toxic words or else its first target. */
export function scrollToFirstMark(box) {
  const mark = box.querySelector("mark.toxic") ?? box.querySelector("mark");
  box.scrollTop = 0;
  if (!mark) return;
  const [{ top, bottom }] = mark.getClientRects();
  const view = box.getBoundingClientRect();
  if (bottom > view.bottom) box.scrollTop = top - view.top - view.height / 3;
}

export const kindTag = (kind) => element("span", `tag ${kind}`, capitalised(CATEGORY_WORDS[kind]));

/** An entry of a description list. */
export const fact = (name, ...values) => element("div", "", element("dt", "", name), element("dd", "", ...values));
