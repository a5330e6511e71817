// How a file is to be read: the options' form, and the choices that the server offers when it is in doubt.

import { byId, element } from "./elements.js";

const QUESTIONS = {
  column: "Which column holds the text?",
  encoding: "Which of these reads correctly? If several do, go by the file's language.",
  sheet: "Which part of the file holds the texts?",
  header_row: "Which row names the columns?",
};

const form = byId("options-form");
const fields = [...form.elements].filter(({ name }) => name);
const unused = new Set(); // the fields that were filled in since the last scan

form.addEventListener("input", ({ target }) => unused.add(target));

/** The options for a scan. From now on they belong to its file. */
export function takeOptions() {
  unused.clear();
  return Object.fromEntries(fields.filter(({ value }) => value).map(({ name, value }) => [name, value]));
}

/** The last file's options would misread the next, even one of the same name. What was typed since is meant for it. */
export function forgetUsedOptions() {
  for (const field of fields) if (!unused.has(field)) field.value = "";
}

/** Shows a question's choices, and gives its words. Picking a choice sets the option and submits the form. */
export function offerChoices({ option, choices }) {
  const field = form.elements[option];
  const button = ({ value, sample }) => {
    const made = element("button", "", element("bdi", "", element("strong", "", choiceName(option, value))));
    made.append(element("bdi", "quiet", sample));
    made.addEventListener("click", () => {
      field.value = value === "utf-8" && option === "encoding" ? "" : value;
      form.requestSubmit();
    });
    return made;
  };
  byId("choices").replaceChildren(...choices.map(button));
  byId("choices").hidden = false;
  return QUESTIONS[option];
}

function choiceName(option, value) {
  if (option === "header_row") return value === "0" ? "None of them" : `Row ${value}`;
  if (option !== "encoding") return value;
  const menu = [...form.elements.encoding.options];
  return menu.find((entry) => (entry.value || "utf-8") === value)?.text ?? value;
}

/** Whether a message of the server points to an option, which it does by the command line's flag. */
export const namesAnOption = (message) => inOwnWords(message) !== message;

export function inOwnWords(message) {
  for (const field of fields) {
    const flag = `--${field.name.replace("_", "-")}\\b`;
    const label = `“${field.labels[0].firstElementChild.textContent}”`;
    message = message
      .replace(new RegExp(`pass ${flag} (\\w+)`, "g"), `set ${label} to $1`)
      .replace(new RegExp(`with ${flag}`, "g"), `under ${label}`)
      .replace(new RegExp(flag, "g"), label);
  }
  return message;
}
