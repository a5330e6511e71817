// Judging the text in the box as it is typed.

import { call, postJson } from "./api.js";
import { byId, capitalised, element, fact, kindTag, markedText, say, scrollToFirstMark } from "./elements.js";
import { CATEGORY_WORDS, GROUP_WORDS, TARGET_WORDS } from "./words.js";

const TYPING_PAUSE_MS = 200;
const LANGUAGE_NAMES = new Intl.DisplayNames("en", { type: "language" });

const box = byId("text");
const invitation = byId("message").textContent;
let timer;
let checking = false;
let askedAgain = false;

box.addEventListener("input", () => {
  byId("result").ariaBusy = "true";
  clearTimeout(timer);
  timer = setTimeout(check, TYPING_PAUSE_MS);
});
byId("examples").addEventListener("click", ({ target }) => {
  if (!target.value) return;
  box.value = target.value;
  check();
});
document.addEventListener("keychange", check);
check(); // for what was typed before this script had loaded

/** One request at a time, so that answers cannot overtake each other or pile up behind a long text. */
async function check() {
  askedAgain = checking;
  if (checking) return;
  checking = true;
  const text = box.value;
  try {
    if (text.trim()) showAnalysis(text, ...(await Promise.all([postJson("v1/analyze", { text }), threshold()])));
    else showMessage(invitation);
  } catch (error) {
    showMessage(error.message, { isProblem: true });
  }
  checking = false;
  if (askedAgain || box.value !== text) check();
  else byId("result").ariaBusy = "false";
}

/** Asked each time, since the server may have been started again with another. */
async function threshold() {
  return (await (await call("health")).json()).threshold;
}

function showMessage(message, options) {
  say(byId("message"), message, options);
  byId("headline").hidden = byId("details").hidden = Boolean(message);
}

function showAnalysis(text, analysis, threshold) {
  const { toxic, score, kinds, categories } = analysis;
  showMessage("");
  byId("result").classList.toggle("toxic", toxic);
  byId("verdict").textContent = toxic ? "Toxic" : "Not toxic";
  byId("kinds").replaceChildren(...kinds.filter((kind) => toxic || kind === "self_harm").map(kindTag));
  byId("care").hidden = !kinds.includes("self_harm");
  showScore(score, threshold);
  byId("marked").replaceChildren(markedText(text, analysis));
  byId("legend").hidden = !analysis.spans.length && !analysis.targets.length;
  byId("facts").replaceChildren(...facts(analysis));
  byId("meters").replaceChildren(
    ...Object.entries(categories).map(([category, value]) => meter(category, value, kinds.includes(category))),
  );
  scrollToFirstMark(byId("marked"));
}

function showScore(score, threshold) {
  // Rounding must not make a score below the threshold look equal to it.
  const decimals = [2, 3].find((places) => score.toFixed(places) !== threshold.toFixed(places)) ?? 4;
  byId("score").textContent = `Score ${score.toFixed(decimals)}; toxic from ${threshold.toFixed(decimals)}`;
  byId("scale").style.setProperty("--score", score);
  byId("scale").style.setProperty("--threshold", threshold);
}

function facts({ targeted, target_type, groups, intensity, language }) {
  return [
    targeted !== null && fact("Aimed at", targeted ? capitalised(TARGET_WORDS[target_type]) : "Nobody"),
    groups.length && fact("Attacks", capitalised(groups.map((group) => GROUP_WORDS[group]).join("; "))),
    intensity !== null && fact("Intensity", `${Math.round(intensity * 100)} of 100`),
    language !== null && fact("Language", languageName(language)),
  ].filter(Boolean);
}

function languageName(code) {
  try {
    return LANGUAGE_NAMES.of(code);
  } catch {
    return code; // a user's own model may name its languages freely
  }
}

/** Each category has a threshold of its own, so only the server can say whether a score is high. */
function meter(category, score, isHigh) {
  const made = element(
    "div",
    `meter ${category} ${isHigh ? "high" : ""}`,
    element("span", "", capitalised(CATEGORY_WORDS[category])),
    element("span", "track", element("span", "fill")),
    element("span", "", score.toFixed(2)),
  );
  made.style.setProperty("--score", score);
  return made;
}
