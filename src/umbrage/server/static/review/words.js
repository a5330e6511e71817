// The desk's words for actions, verdicts, numbers and times.

export const FINDINGS = { fine: "Kept", toxic: "Broke the rules", helped: "Help offered" };
export const STATES = {
  waiting: "waits for approval",
  due: "about to be done",
  started: "under way",
  done: "done",
  skipped: "not needed",
  failed: "failed",
  unsure: "may have happened",
  cancelled: "called off",
};
// The harshest first, which is the order in which a button names them. A first letter is a key.
export const ACTIONS = {
  suspend: "suspend author",
  delete: "delete post",
  limit: "limit author",
  timeout: "time out author",
  warn: "warn author",
  report: "report post",
};

const DATES = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });
const AGES = [[86_400, "d"], [3_600, "h"], [60, "min"]];

export const when = (seconds) => DATES.format(seconds * 1000);
export const number = (count) => count.toLocaleString("en");
export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
export const actionName = ({ kind, minutes }) => ACTIONS[kind] + (minutes ? ` for ${duration(minutes)}` : "");
export const findingName = (finding, item) => (finding === "fine" && item.self_harm ? "No concern" : FINDINGS[finding]);
export const signature = ({ moderator, given_at }) => `${moderator || "no name"}, ${when(given_at)}`;

export function recordSummary({ offences, approved, rejected, waiting }) {
  const tallies = Object.entries({ "broke the rules": approved, kept: rejected, waiting }).filter(([, count]) => count);
  const verdicts = tallies.map(([name, count]) => `${number(count)} ${name}`).join(", ");
  return `${verdicts || "none reviewed"}. Counted as offences: ${number(offences)}.`;
}

export function age(seconds) {
  const [size, unit] = AGES.find(([least]) => seconds >= least) ?? [];
  return size ? `${Math.floor(seconds / size)} ${unit}` : "now";
}

function duration(minutes) {
  const [size, unit] = AGES.find(([whole]) => (minutes * 60) % whole === 0);
  return `${(minutes * 60) / size} ${unit}`;
}
