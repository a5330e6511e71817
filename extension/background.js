// Asks the server on behalf of pages, whose own rules would forbid the request.

import { analyze } from "./server.js";
import { SENSITIVITIES, loadSettings, siteOf } from "./settings.js";

chrome.runtime.onMessage.addListener((message, sender, respond) => {
  answer(message, sender.tab).then(respond);
  return true; // the answer comes later
});

/** {off: true}, {problem}, or {offensive} with a boolean for each text. */
async function answer({ texts }, tab) {
  const settings = await loadSettings();
  // A frame follows the switch of the site in the address bar. The server's own page shows toxic text on purpose.
  if (settings.sitesOff.includes(siteOf(tab)) || tab.url?.startsWith(`${settings.server}/`)) {
    showProblem(tab, null);
    return { off: true };
  }
  try {
    const analyses = await analyze(texts, settings);
    showProblem(tab, null);
    return { offensive: analyses.map(SENSITIVITIES[settings.sensitivity]) };
  } catch ({ message }) {
    showProblem(tab, message);
    return { problem: message };
  }
}

function showProblem({ id: tabId }, problem) {
  // The tab may have closed by now.
  Promise.allSettled([
    chrome.action.setBadgeBackgroundColor({ tabId, color: "#b3261e" }),
    chrome.action.setBadgeText({ tabId, text: problem ? "!" : "" }),
    chrome.action.setTitle({ tabId, title: problem ? `Umbrage is not checking this page. ${problem}` : "Umbrage" }),
  ]);
}
