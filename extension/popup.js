// The settings, and the state of the server and the tab, which is checked for as long as the popup is open.

import { connect } from "./server.js";
import { loadSettings, saveSettings, siteOf } from "./settings.js";

const REFRESH_MS = 1_500;

const byId = (id) => document.getElementById(id);
const { server, key } = byId("connection").elements;
const [tab] = await chrome.tabs.query({ active: true, currentWindow: true });
const site = siteOf(tab);
let latestCheck = 0;
let nextCheck;

byId("site-row").hidden = !site;
byId("site").textContent = site;
byId("site-on").addEventListener("change", async ({ target }) => {
  const others = (await loadSettings()).sitesOff.filter((other) => other !== site);
  await saveSettings({ sitesOff: target.checked ? others : [...others, site] });
});
byId("sensitivity").addEventListener("change", ({ target }) => saveSettings({ sensitivity: target.value }));
byId("connection").addEventListener("submit", async (event) => {
  event.preventDefault();
  await saveSettings({ server: new URL(server.value).href.replace(/\/+$/, ""), key: key.value.trim() });
  await showConnection();
});

// The same page serves as the extension's options, so the settings may change elsewhere while it is open.
chrome.storage.local.onChanged.addListener((changes) =>
  changes.server || changes.key ? showConnection() : showChoices(),
);
await showConnection();

async function showChoices() {
  const { sitesOff, sensitivity } = await loadSettings();
  byId("site-on").checked = !sitesOff.includes(site);
  document.querySelector(`[value=${sensitivity}]`).checked = true;
}

async function showConnection() {
  const settings = await loadSettings();
  server.value = settings.server;
  key.value = settings.key;
  showStatus("Looking for the server…", "");
  await Promise.all([showChoices(), keepChecking(settings)]);
}

async function keepChecking(settings) {
  clearTimeout(nextCheck);
  const check = ++latestCheck;
  showWhetherRunning();
  const status = await connect(settings).then(
    (model) => [`Connected. Model: ${model}.`, "connected"],
    ({ message }) => [`${message} Pages are left as they are.`, "problem"],
  );
  if (check !== latestCheck) return; // the answer is from a server that has been replaced since
  showStatus(...status);
  nextCheck = setTimeout(keepChecking, REFRESH_MS, settings);
}

function showStatus(message, className) {
  const status = byId("status");
  // A screen reader would repeat it at every check.
  if (status.textContent !== message) Object.assign(status, { textContent: message, className });
}

/** A tab that was open before the extension was installed or updated has no content script. */
async function showWhetherRunning() {
  const [{ status }] = await Promise.allSettled([chrome.tabs.sendMessage(tab.id, { type: "ping" }, { frameId: 0 })]);
  byId("reload").hidden = !site || status === "fulfilled";
}
