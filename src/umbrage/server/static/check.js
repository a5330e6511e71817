// Judging the text in the box as it is typed.

import { postJson } from "./api.js";
import { byId, capitalised, element, markedText, say } from "./elements.js";
import { CATEGORY_WORDS, TARGET_WORDS } from "./words.js";

const TYPING_PAUSE_MS = 200;
const HIGH_CATEGORY_SCORE = 0.5;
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
    if (text.trim()) showAnalysis(text, await postJson("v1/analyze", { text }));
    else showMessage(invitation);
  } catch (error) {
    showMessage(error.message, { isProblem: true });
  }
  checking = false;
  if (askedAgain || box.value !== text) check();
  else byId("result").ariaBusy = "false";
}

function showMessage(message, options) {
  say(byId("message"), message, options);
  byId("headline").hidden = byId("details").hidden = Boolean(message);
}

function showAnalysis(text, analysis) {
  showMessage("");
  byId("result").classList.toggle("toxic", analysis.toxic);
  byId("verdict").textContent = analysis.toxic ? "Toxic" : "Not toxic";
  byId("score").textContent = `${percent(analysis.score)} likely to be toxic`;
  byId("marked").replaceChildren(markedText(text, analysis));
  byId("legend").hidden = !analysis.spans.length && !analysis.targets.length;
  byId("facts").replaceChildren(
    ...facts(analysis).map(([name, value]) => element("div", "", element("dt", "", name), element("dd", "", value))),
  );
  byId("meters").replaceChildren(...Object.entries(analysis.categories).map(meter));
}

function facts({ targeted, target_type, intensity, language }) {
  return [
    targeted !== null && ["Aimed at", targeted ? capitalised(TARGET_WORDS[target_type]) : "Nobody"],
    intensity !== null && ["Intensity", `${Math.round(intensity * 100)} of 100`],
    language !== null && ["Language", languageName(language)],
  ].filter(Boolean);
}

function languageName(code) {
  try {
    return LANGUAGE_NAMES.of(code);
  } catch {
    return code; // a user's own model may name its languages freely
  }
}

function meter([category, score]) {
  const name = capitalised(CATEGORY_WORDS[category]);
  const fill = element("span", "fill");
  fill.style.width = `${score * 100}%`;
  const parts = [element("span", "", name), element("span", "track", fill), element("span", "", percent(score))];
  return element("div", score >= HIGH_CATEGORY_SCORE ? "meter high" : "meter", ...parts);
}

const percent = (share) => `${Math.round(share * 100)}%`;
