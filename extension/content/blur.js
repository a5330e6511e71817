// Hiding a post and showing it again. No node is added or moved, which would break a page's own scripts.

const BLURRED_ATTRIBUTES = {
  role: "button",
  tabindex: "0",
  "aria-label": "Hidden as offensive. Activate to show.",
  title: "Hidden as offensive. Click to show.",
};
const BLURRED_STYLE = { filter: "blur(max(6px, 0.4em))", cursor: "pointer" };
// It holds the element's own values of those attributes, so that a copy made by the page can be put right too.
const MARKER = "data-umbrage";

const blurs = new WeakMap(); // element -> {effect, onReveal}

/** `onReveal` is called if the reader chooses to see the element. */
function blurElement(element, onReveal) {
  if (!element.hasAttribute(MARKER)) {
    const own = Object.keys(BLURRED_ATTRIBUTES).filter((name) => element.hasAttribute(name));
    element.setAttribute(MARKER, new URLSearchParams(own.map((name) => [name, element.getAttribute(name)])));
    for (const [name, value] of Object.entries(BLURRED_ATTRIBUTES)) element.setAttribute(name, value);
  }
  // Unlike a class, an animation reaches into shadow roots and outlasts a page's rewriting of attributes.
  const effect = blurs.get(element)?.effect ?? element.animate([BLURRED_STYLE, BLURRED_STYLE], { fill: "forwards" });
  blurs.set(element, { effect, onReveal });
}

function unblurElement(element) {
  blurs.get(element)?.effect.cancel();
  blurs.delete(element);
  if (!element?.hasAttribute?.(MARKER)) return;
  const own = new URLSearchParams(element.getAttribute(MARKER));
  for (const name of [...Object.keys(BLURRED_ATTRIBUTES), MARKER]) {
    if (name !== MARKER && own.has(name)) element.setAttribute(name, own.get(name));
    else element.removeAttribute(name);
  }
}

const outermostBlurred = (event) => event.composedPath().findLast((element) => blurs.has(element));

/** The press that reveals a post does nothing else, such as following a link that could not be read. */
function revealOnPress(event) {
  const pressed = outermostBlurred(event);
  if (!pressed) return;
  event.preventDefault();
  event.stopImmediatePropagation();
  blurs.get(pressed).onReveal();
  unblurElement(pressed);
}

addEventListener("click", revealOnPress, true);
// Some sites act before the click: Mastodon opens a post when the button comes up.
for (const type of ["pointerdown", "pointerup", "mousedown", "mouseup"]) {
  addEventListener(type, (event) => outermostBlurred(event) && event.stopImmediatePropagation(), true);
}
addEventListener(
  "keydown",
  (event) => {
    const [focused] = event.composedPath();
    if (["Enter", " "].includes(event.key) && !isInsideUnread(focused)) revealOnPress(event);
  },
  true,
);
