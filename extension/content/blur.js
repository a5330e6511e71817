// Hiding a post and showing it again. No node is added or moved, which would break a page's own scripts.

const BLURRED_ATTRIBUTES = {
  "data-umbrage": "blurred",
  role: "button",
  tabindex: "0",
  "aria-label": "Hidden as offensive. Activate to show.",
  title: "Hidden as offensive. Click to show.",
};
const BLURRED_STYLE = { filter: "blur(max(6px, 0.4em))", cursor: "pointer" };

const undoBlur = new WeakMap();

function blurElement(element) {
  if (undoBlur.has(element)) return;
  const before = Object.keys(BLURRED_ATTRIBUTES).map((name) => [name, element.getAttribute(name)]);
  for (const [name, value] of Object.entries(BLURRED_ATTRIBUTES)) element.setAttribute(name, value);
  // Unlike a class, an animation reaches into shadow roots and outlasts a page's rewriting of attributes.
  const effect = element.animate([BLURRED_STYLE, BLURRED_STYLE], { fill: "forwards" });
  undoBlur.set(element, () => {
    effect.cancel();
    for (const [name, value] of before) {
      if (value === null) element.removeAttribute(name);
      else element.setAttribute(name, value);
    }
  });
}

function revealElement(element) {
  undoBlur.get(element)?.();
  undoBlur.delete(element);
}

/** The press that reveals a post does nothing else, such as following a link that could not be read. */
function revealOnPress(event) {
  const pressed = event.composedPath().filter((element) => undoBlur.has(element));
  if (!pressed.length) return;
  event.preventDefault();
  event.stopImmediatePropagation();
  revealElement(pressed.at(-1));
}

addEventListener("click", revealOnPress, true);
addEventListener(
  "keydown",
  (event) => {
    const [focused] = event.composedPath();
    if (["Enter", " "].includes(event.key) && !isInsideUnread(focused)) revealOnPress(event);
  },
  true,
);
