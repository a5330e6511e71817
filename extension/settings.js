// Kept in local storage: synced storage would send the key and the list of sites to the browser's maker.

const DEFAULTS = { server: "http://127.0.0.1:8642", key: "", sensitivity: "normal", sitesOff: [] };

// "normal" is the server's own verdict. The others lie on either side of it, wherever its threshold is.
export const SENSITIVITIES = {
  low: ({ toxic, score }) => toxic && score >= 0.85,
  normal: ({ toxic }) => toxic,
  high: ({ toxic, score }) => toxic || score >= 0.2,
};

export const loadSettings = () => chrome.storage.local.get(DEFAULTS);
export const saveSettings = (changes) => chrome.storage.local.set(changes);

/** The name under which a tab's site is switched off, or null for a page that is no web site. */
export function siteOf(tab) {
  return /^https?:/.test(tab?.url) ? new URL(tab.url).hostname.replace(/^www\./, "") : null;
}
