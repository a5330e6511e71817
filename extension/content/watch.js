// Following the page: posts are judged when they come near the screen, and again when their text changes.

const BATCH_POSTS = 32;
const BATCH_CHARACTERS = 4_000;
const MAX_POST_CHARACTERS = 100_000; // the server's limit
const REMEMBERED_VERDICTS = 2_000;
const GATHER_MS = 30;
const RETRY_MS = 3_000;
const INOFFENSIVE = { offensive: false };
const WATCHED_CHANGES = { subtree: true, childList: true, characterData: true, attributeFilter: ["contenteditable"] };

const holders = new WeakMap(); // block -> the element that was last blurred or cleared for it

/** One run over the page, under one set of settings. */
class Watcher {
  #verdicts = new Map(); // text -> {offensive, spans}, oldest first
  #waiting = new Set();
  #changes = new MutationObserver((records) => this.#onChanges(records));
  #nearness = new IntersectionObserver((entries) => this.#onNear(entries), {
    rootMargin: "100%",
    scrollMargin: "100%",
  });
  #working = false;
  #stopped = false;

  constructor() {
    this.#changes.observe(document, WATCHED_CHANGES);
    const blocks = new Set();
    this.#findBlocks(document, blocks);
    for (const block of blocks) this.#watch(block);
  }

  stop() {
    this.#stopped = true;
    this.#changes.disconnect();
    this.#nearness.disconnect();
  }

  #findBlocks(root, blocks) {
    walk(root, (node) => {
      if (node.shadowRoot) this.#changes.observe(node.shadowRoot, WATCHED_CHANGES);
      if (node instanceof Text && node.data.trim()) blocks.add(blockOf(node));
    });
  }

  #watch(block) {
    if (!block) return;
    // A fresh observation reports at once, even if the block has not moved.
    this.#nearness.unobserve(block);
    this.#nearness.observe(block);
  }

  #onChanges(records) {
    const changed = new Set();
    const added = new Set();
    for (const { type, target, addedNodes } of records) {
      if (!target.isConnected) continue;
      if (isInsideUnread(target)) {
        // A post that its author now edits in place has become a field.
        if (type === "attributes") [target, ...target.querySelectorAll(`[${MARKER}]`)].forEach(unblurElement);
        continue;
      }
      changed.add(blockOf(target));
      for (const node of type === "attributes" ? [target] : addedNodes) this.#findBlocks(node, added);
    }
    for (const block of changed.union(added)) {
      // Before the next paint, so that a post that the page has redrawn does not flash up.
      const isKnown = block && added.has(block) && this.#applyKnownVerdict(block, readPost(block));
      if (!isKnown) this.#watch(block);
    }
  }

  #onNear(entries) {
    for (const { target, isIntersecting } of entries) {
      if (!isIntersecting) continue;
      this.#nearness.unobserve(target);
      this.#waiting.add(target);
    }
    if (!this.#working) this.#work();
  }

  async #work() {
    this.#working = true;
    await pause(GATHER_MS);
    let failed = false;
    // After a failure it asks even with no posts, to learn when the notice can go.
    for (let posts; !this.#stopped && ((posts = this.#nextBatch()).length || failed); ) {
      const texts = [...new Set(posts.map(({ text }) => text))];
      const { off, problem, verdicts } = await ask(texts);
      if (this.#stopped) return;
      if (off) return switchOff();
      failed = Boolean(problem);
      if (failed) {
        for (const { block } of posts) this.#waiting.add(block);
        await pause(RETRY_MS);
        continue;
      }
      for (const [index, text] of texts.entries()) this.#remember(text, verdicts[index]);
      // If a text has changed meanwhile, its block is being watched again.
      for (const { block } of posts) this.#applyKnownVerdict(block, readPost(block));
    }
    this.#working = false;
  }

  #nextBatch() {
    const posts = [];
    let characters = 0;
    for (const block of this.#waiting) {
      if (posts.length === BATCH_POSTS || characters >= BATCH_CHARACTERS) break;
      this.#waiting.delete(block);
      if (!block.isConnected) continue;
      const post = readPost(block);
      if (this.#applyKnownVerdict(block, post)) continue;
      posts.push({ block, text: post.text });
      characters += post.text.length;
    }
    return posts;
  }

  #remember(text, verdict) {
    this.#verdicts.set(text, verdict);
    if (this.#verdicts.size > REMEMBERED_VERDICTS) this.#verdicts.delete(this.#verdicts.keys().next().value);
  }

  /** False if the server has yet to judge the post. */
  #applyKnownVerdict(block, post) {
    const { text, holder } = post;
    const judgeable = /[\p{L}\p{So}]/u.test(text) && text.length <= MAX_POST_CHARACTERS;
    const verdict = judgeable ? this.#verdicts.get(text) : INOFFENSIVE;
    if (!verdict) return false;
    if (holders.get(block) !== holder) unblurElement(holders.get(block));
    holders.set(block, holder);
    if (verdict.offensive && !wasRevealed(post, verdict.spans)) blurElement(holder, () => rememberRevealed(post));
    else unblurElement(holder);
    return true;
  }
}

const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

async function ask(texts) {
  try {
    return await chrome.runtime.sendMessage({ type: "judge", texts });
  } catch ({ message }) {
    // Without an id, the extension has been removed or updated since this page loaded.
    return chrome.runtime?.id ? { problem: message } : { off: true };
  }
}

function switchOff() {
  watcher.stop();
  showNotice(null);
  walk(document, unblurElement);
}

let watcher;

// Posts stay as they are until their new verdicts come, so that nothing hidden flashes up.
function watchAnew() {
  watcher?.stop();
  watcher = new Watcher();
}

// Just before the page first shows. Any earlier, its style sheets might not yet say which elements are blocks.
requestAnimationFrame(() => {
  watchAnew();
  chrome.storage.local.onChanged.addListener(watchAnew);
});
