import { askForKeyIfMissing, call } from "./api.js";
import { byId } from "./elements.js";
import "./check.js";
import "./scan.js";

const health = await (await call("health")).json();
byId("model").textContent = `Model: ${health.model}.`;
byId("review-link").hidden = !health.has_review_queue;
if (health.needs_key) askForKeyIfMissing();
