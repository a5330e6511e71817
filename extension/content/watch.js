// Following the page: posts are judged when they come near the screen, and again when their text changes.

const BATCH_POSTS = 32;
const BATCH_CHARACTERS = 4_000;
const MAX_POST_CHARACTERS = 100_000; // the server's limit
const GATHER_MS = 30;
const RETRY_MS = 3_000;
const WATCHED_CHANGES = { subtree: true, childList: true, characterData: true, attributeFilter: ["contenteditable"] };

/** One run over the page, under one set of settings. */
class Watcher {
  #judged = new WeakMap(); // block -> {text, holder, offensive}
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
    const blocks = new Set();
    for (const { type, target, addedNodes } of records) {
      if (!target.isConnected) continue;
      if (isInsideUnread(target)) {
        // A post that its author now edits in place has become a field.
        if (type === "attributes") [target, ...target.querySelectorAll("[data-umbrage]")].forEach(revealElement);
        continue;
      }
      blocks.add(blockOf(target));
      for (const node of type === "attributes" ? [target] : addedNodes) this.#findBlocks(node, blocks);
    }
    for (const block of blocks) this.#watch(block);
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
    for (let posts; !this.#stopped && (posts = this.#nextBatch()).length; ) {
      const answer = await ask(posts.map(({ text }) => text));
      if (this.#stopped) return;
      if (answer.off) return switchOff();
      if (answer.problem) {
        for (const { block } of posts) this.#waiting.add(block);
        await pause(RETRY_MS);
        continue;
      }
      for (const [index, { block, text }] of posts.entries()) {
        const now = readPost(block);
        // If the text has changed meanwhile, the block is waiting again.
        if (now.text === text) this.#apply(block, { ...now, offensive: answer.offensive[index] });
      }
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
      const { text, holder } = readPost(block);
      const before = this.#judged.get(block);
      if (text === before?.text) {
        if (holder !== before.holder) this.#apply(block, { ...before, holder });
      } else if (!/[\p{L}\p{So}]/u.test(text) || text.length > MAX_POST_CHARACTERS) {
        this.#apply(block, { text, holder, offensive: false });
      } else {
        posts.push({ block, text });
        characters += text.length;
      }
    }
    return posts;
  }

  #apply(block, post) {
    const before = this.#judged.get(block);
    if (before && before.holder !== post.holder) revealElement(before.holder);
    if (post.offensive) blurElement(post.holder);
    else revealElement(post.holder);
    this.#judged.set(block, post);
  }
}

const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

async function ask(texts) {
  try {
    return await chrome.runtime.sendMessage({ texts });
  } catch ({ message }) {
    // Without an id, the extension has been removed or updated since this page loaded.
    return chrome.runtime?.id ? { problem: message } : { off: true };
  }
}

function switchOff() {
  watcher.stop();
  walk(document, revealElement);
}

let watcher = new Watcher();

// Posts stay as they are until their new verdicts come, so that nothing hidden flashes up.
chrome.storage.onChanged.addListener(() => {
  watcher.stop();
  watcher = new Watcher();
});
