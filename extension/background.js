// Asks the server on behalf of pages, whose own rules would forbid the request.

import { analyze } from "./server.js";
import { SENSITIVITIES, loadSettings, siteOf } from "./settings.js";

const REQUESTS = {
  /** {off: true}, {problem}, or {verdicts} with one for each text. */
  async judge({ texts }, tab) {
    const settings = await loadSettings();
    // A frame follows the switch of the site in the address bar. The server's own page shows toxic text on purpose.
    if (settings.sitesOff.includes(siteOf(tab)) || tab.url?.startsWith(`${settings.server}/`)) {
      showProblem(tab, null);
      return { off: true };
    }
    try {
      const analyses = await analyze(texts, settings);
      chrome.storage.session.remove("dismissed");
      showProblem(tab, null);
      const isOffensive = SENSITIVITIES[settings.sensitivity];
      return { verdicts: analyses.map((analysis) => ({ offensive: isOffensive(analysis), spans: analysis.spans })) };
    } catch ({ message }) {
      showProblem(tab, message);
      return { problem: message };
    }
  },

  /** Pages keep quiet about this problem until the server has answered again. */
  async dismiss({ problem }, tab) {
    await chrome.storage.session.set({ dismissed: problem });
    await showProblem(tab, problem);
  },

  settings: () => chrome.runtime.openOptionsPage(),
};

chrome.runtime.onMessage.addListener((request, sender, respond) => {
  REQUESTS[request.type](request, sender.tab).then(respond);
  return true; // the answer comes later
});

async function showProblem({ id: tabId }, problem) {
  const { dismissed } = await chrome.storage.session.get("dismissed");
  // The tab may have closed by now.
  await Promise.allSettled([
    chrome.tabs.sendMessage(tabId, { type: "notice", problem: problem === dismissed ? null : problem }, { frameId: 0 }),
    chrome.action.setBadgeBackgroundColor({ tabId, color: "#b3261e" }),
    chrome.action.setBadgeText({ tabId, text: problem ? "!" : "" }),
    chrome.action.setTitle({ tabId, title: problem ? `Umbrage is not checking this page. ${problem}` : "Umbrage" }),
  ]);
}
