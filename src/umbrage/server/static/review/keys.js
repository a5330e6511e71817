// The keyboard. A key presses the control that names it in aria-keyshortcuts.

/** `others` are commands without a control of their own, by key. */
export function listenForKeys(root, others) {
  document.addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.target.matches("input:not([type=checkbox]), select") && event.target.checkVisibility()) {
      if (event.key === "Escape") event.target.blur();
      return;
    }
    const key = keyName(event);
    // A key that is held down may run through the list, but must not judge it.
    if (event.repeat && ![..."JK"].includes(key)) return event.key === "Enter" && event.preventDefault();
    const control = [...root.querySelectorAll("[aria-keyshortcuts]")].find((named) => named.ariaKeyShortcuts === key);
    if (control?.checkVisibility()) {
      event.preventDefault();
      if (control.type === "search") control.focus();
      else control.click();
    } else if (root.checkVisibility()) others[key]?.();
  });
}

/** On a keyboard of another script, the key's place stands for its letter. */
function keyName({ key, code }) {
  if (/^[a-z/]$/i.test(key)) return key.toUpperCase();
  return code.match(/^Key(.)$/)?.[1] ?? key;
}
