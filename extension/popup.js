import { analyze } from "./server.js";
import { loadSettings, saveSettings, siteOf } from "./settings.js";

const byId = (id) => document.getElementById(id);
const { server, key } = byId("connection").elements;
const settings = await loadSettings();
const [tab] = await chrome.tabs.query({ active: true, currentWindow: true });
const site = siteOf(tab);

byId("site-row").hidden = !site;
byId("site").textContent = site;
byId("site-on").checked = !settings.sitesOff.includes(site);
byId("site-on").addEventListener("change", async ({ target }) => {
  const others = (await loadSettings()).sitesOff.filter((other) => other !== site);
  await saveSettings({ sitesOff: target.checked ? others : [...others, site] });
});

document.querySelector(`[value=${settings.sensitivity}]`).checked = true;
byId("sensitivity").addEventListener("change", ({ target }) => saveSettings({ sensitivity: target.value }));

server.value = settings.server;
key.value = settings.key;
byId("connection").addEventListener("submit", async (event) => {
  event.preventDefault();
  await saveSettings({ server: new URL(server.value).href.replace(/\/+$/, ""), key: key.value.trim() });
  await showStatus();
});

async function showStatus() {
  const status = byId("status");
  try {
    const [{ model }] = await analyze([""], await loadSettings());
    status.textContent = `Connected. Model: ${model}.`;
    status.className = "";
  } catch ({ message }) {
    status.textContent = `${message} Pages are left as they are.`;
    status.className = "problem";
  }
}

await showStatus();
