// Showing what a scan found, and offering its files.

import { byId, capitalised, element, fact, kindTag, markedPieces, scrollToFirstMark } from "./elements.js";
import { GROUP_WORDS } from "./words.js";

const TEXTS_AT_ONCE = 10;

export const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

export function hideFindings() {
  byId("findings").hidden = true;
  for (const id of ["download", "report"]) URL.revokeObjectURL(byId(id).href);
}

/** `table` and `report` are files. There may be no report. */
export function showFindings(name, { kinds, groups, worst, self_harm, why_no_report }, table, report) {
  byId("findings").hidden = false;
  const stem = name.replace(/(\.[a-z]+)?\.(gz|gzip|zstd?|bz2|xz)$|\.[^.]*$/i, "");
  offer(byId("download"), table, `${stem}-${table.name}`);
  byId("download").textContent = `Download ${byId("download").download}`;
  offer(byId("report"), report, `${stem}-report.html`);
  byId("no-report").textContent = why_no_report ? `The server could not make the report. ${why_no_report}` : "";

  byId("counts").replaceChildren(...counts("Kinds", kinds, kindTag), ...counts("Groups attacked", groups, groupTag));
  byId("self-harm").querySelector("h3").textContent = `Possible self-harm in ${counted(self_harm.rows, "row")}`;
  showListing(byId("self-harm"), self_harm);
  showListing(byId("worst"), worst);
}

function offer(link, file, name) {
  link.hidden = !file;
  if (file) Object.assign(link, { href: URL.createObjectURL(file), download: name });
}

const groupTag = (group) => element("span", "tag", capitalised(GROUP_WORDS[group]));

function counts(heading, byName, tag) {
  const tags = Object.entries(byName).map(([name, count]) => {
    const made = tag(name);
    made.append(` ${count.toLocaleString("en")}`);
    return made;
  });
  return tags.length ? [fact(heading, element("span", "tags", ...tags))] : [];
}

function showListing(section, { rows, texts }) {
  const [list, more, rest] = ["ol", "button", ".rest"].map((part) => section.querySelector(part));
  const unlisted = rows - texts.reduce((sum, { copies }) => sum + copies, 0);

  function showMore() {
    const shown = list.children.length;
    const items = texts.slice(shown, shown + TEXTS_AT_ONCE).map(item);
    list.append(...items);
    for (const { lastChild: box } of items) {
      scrollToFirstMark(box);
      if (box.scrollHeight > box.clientHeight) box.tabIndex = 0;
    }
    more.hidden = list.children.length === texts.length;
    rest.textContent = more.hidden && unlisted ? `The scanned file has ${counted(unlisted, "more such row")}.` : "";
  }

  section.hidden = !rows;
  list.replaceChildren();
  more.onclick = showMore;
  showMore();
}

function item({ row, copies, author, time, kinds, groups, pieces }) {
  const place = `Row ${row.toLocaleString("en")}${copies > 1 ? ` and ${counted(copies - 1, "other")}` : ""}`;
  const origin = [place, author, time].filter(Boolean).map((part) => element("bdi", "quiet", part));
  const tags = element("span", "tags", ...kinds.map(kindTag), ...groups.map(groupTag));
  const text = Object.assign(element("p", "quoted", markedPieces(pieces)), { dir: "auto" });
  return element("li", "", element("p", "byline", ...origin, tags), text);
}
