// Building the page's parts. Users' text only ever goes in as text nodes.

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
  const marked = new DocumentFragment();
  for (const [index, to] of cuts.slice(1).entries()) {
    const from = cuts[index];
    const covers = ({ start, end }) => start <= from && to <= end;
    const kinds = [spans.some(covers) && "toxic", targets.some(covers) && "target"].filter(Boolean);
    const piece = characters.slice(from, to).join("");
    marked.append(kinds.length ? element("mark", kinds.join(" "), piece) : piece);
  }
  return marked;
}
