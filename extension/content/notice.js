// Saying on the page that it is not being checked. The toolbar button is not enough: Chromium hides a new one.

const NOTICE_STYLE = `
  :host { all: initial !important; }
  div {
    position: fixed; inset: auto 12px 12px auto; z-index: 2147483647; box-sizing: border-box;
    display: flex; flex-wrap: wrap; justify-content: end; gap: 8px;
    max-width: min(380px, 100vw - 24px); padding: 12px 16px;
    color-scheme: light dark; background: Canvas; color: CanvasText; font: 14px/1.45 system-ui, sans-serif;
    border: 2px solid light-dark(#b3261e, #ff9d94); border-radius: 10px; box-shadow: 0 4px 16px #0004;
  }
  strong { display: block; }
  p { width: 100%; margin: 0; }
  button { padding: 4px 12px; font: inherit; cursor: pointer; }
  @media print { div { display: none; } }
`;

let notice = null; // {host, problem}

/** The page can read the notice, so `problem` must not name the server. Null takes the notice away. */
function showNotice(problem) {
  if (problem === notice?.problem && notice.host.isConnected) return;
  notice?.host.remove();
  notice = problem && { host: buildNotice(problem), problem };
  // Beside the body, whose children the page's own scripts may count on.
  if (notice) document.documentElement?.append(notice.host);
}

function buildNotice(problem) {
  const make = (tag, properties, ...children) => {
    const made = Object.assign(document.createElement(tag), properties);
    made.append(...children);
    return made;
  };
  const button = (label, request) =>
    make("button", { onclick: ({ isTrusted }) => isTrusted && chrome.runtime.sendMessage(request) }, label);

  const host = make("umbrage-notice");
  const root = host.attachShadow({ mode: "open" });
  // Unlike a style element, this is not subject to the page's content security policy.
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(NOTICE_STYLE);
  root.adoptedStyleSheets = [sheet];
  root.append(
    make(
      "div",
      { role: "alert", lang: "en", dir: "ltr" },
      make("p", {}, make("strong", {}, "Umbrage is not checking this page."), problem),
      button("Settings", { type: "settings" }),
      button("Dismiss", { type: "dismiss", problem }),
    ),
  );
  return host;
}

chrome.runtime.onMessage.addListener(({ type, problem }, _sender, respond) => {
  if (type === "notice") showNotice(problem);
  respond(); // any answer tells the popup that the extension is running here
});
