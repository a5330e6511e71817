// What counts as a post, on any site: the text that a block element holds outside its child blocks.
// The content scripts share one scope, in the order of the manifest.

const FIELDS = [
  "input, textarea, select, datalist",
  "[contenteditable]:not([contenteditable=false])",
  "[role=textbox], [role=searchbox], [role=combobox], [role=code]",
].join();
const NOT_PROSE = [
  "script, style, noscript, template, head, svg, iframe, object, canvas, video, audio",
  "time, relative-time, umbrage-notice",
].join();

/** The parent element, also across the edge of a shadow root. */
function parentOf(node) {
  return node.parentElement ?? node.parentNode?.host ?? node.host ?? null;
}

function isUnread(element) {
  return element.isContentEditable || element.matches(FIELDS) || element.matches(NOT_PROSE);
}

function isInsideUnread(node) {
  for (let at = node; at; at = parentOf(at)) {
    if (at instanceof Element && isUnread(at)) return true;
  }
  return false;
}

function isInline(element) {
  return /^(inline|contents|ruby.*)$/.test(getComputedStyle(element).display);
}

function blockOf(node) {
  let at = node instanceof Element ? node : parentOf(node);
  while (at && isInline(at)) at = parentOf(at);
  return at;
}

function childrenOf(element) {
  return [...(element.shadowRoot?.childNodes ?? []), ...element.childNodes];
}

/** Calls `visit` with the node and everything under it, but for what is never read. */
function walk(node, visit) {
  if (node instanceof Element && isUnread(node)) return;
  visit(node);
  for (const child of childrenOf(node)) walk(child, visit);
}

/** A block's own text, whole and in the `pieces` that its markup cuts it into, and the smallest element that holds all of it. */
function readPost(block) {
  const pieces = [];
  let holder = null;

  function read(element) {
    for (const child of childrenOf(element)) {
      if (child instanceof Text) {
        pieces.push(child.data);
        if (child.data.trim()) holder = commonAncestor(holder ?? element, element);
      } else if (child instanceof Element) {
        if (isUnread(child) || child.localName === "br" || !isInline(child)) pieces.push(" ");
        else read(child);
      }
    }
  }

  if (!isInsideUnread(block)) read(block);
  // An element without a box of its own cannot be blurred.
  while (holder && holder !== block && getComputedStyle(holder).display === "contents") holder = parentOf(holder);
  return { text: tidy(pieces.join("")), pieces, holder };
}

const tidy = (text) => text.replace(/\s+/g, " ").trim();

function commonAncestor(one, other) {
  const ancestors = new Set();
  for (let at = one; at; at = parentOf(at)) ancestors.add(at);
  while (!ancestors.has(other)) other = parentOf(other);
  return other;
}
