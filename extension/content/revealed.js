// Remembering the posts that the reader has chosen to see. They are known by their words, since pages replace
// a post's elements when they redraw it, and reuse them for other posts.

// A piece this short may be a timestamp, a count of votes or the like.
const MAX_DETAIL_CHARACTERS = 30;

const revealedPosts = [];

function rememberRevealed({ pieces }) {
  revealedPosts.push(new Set(pieces.map(wordsOf)));
}

/** Whether the reader has seen all of this post but for details. The toxic `spans` are never details. */
function wasRevealed({ text, pieces }, spans) {
  if (!revealedPosts.length) return false;
  const toUnits = (codePoints) => Array.from(text).slice(0, codePoints).join("").length;
  const toxic = spans.map(({ start, end }) => [toUnits(start), toUnits(end)]);
  let end = 0;
  const essential = pieces.map(tidy).filter((piece) => {
    const start = text.indexOf(piece, end);
    end = start + piece.length;
    // With no toxic words marked, any piece could be the offensive one.
    const isToxic = !toxic.length || toxic.some(([from, to]) => from < end && start < to);
    return piece && (isToxic || piece.length > MAX_DETAIL_CHARACTERS);
  });
  return revealedPosts.some((seen) => essential.every((piece) => seen.has(wordsOf(piece))));
}

/** Numbers are left out, because a timestamp may share its piece with the post. */
const wordsOf = (piece) => tidy(piece.replace(/\p{Nd}/gu, ""));
