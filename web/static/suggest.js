// Suggests concepts under each input with data-suggest: "visit" opens the chosen one's page, and
// "fill" puts its name in the input. It follows the WAI-ARIA combobox pattern.

const source = new URL("../suggest.json", import.meta.url);
let lists = 0;

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function suggestUnder(input) {
  const list = element("ul", { id: `suggestions-${++lists}`, role: "listbox", ariaLabel: "Smells" });
  let offered = [];
  let active = -1;

  function activate(index) {
    active = index;
    [...list.children].forEach((option, n) => (option.ariaSelected = n === index));
    if (index < 0) input.removeAttribute("aria-activedescendant");
    else input.setAttribute("aria-activedescendant", list.children[index].id);
  }

  function show(suggestions) {
    offered = suggestions;
    list.replaceChildren(...suggestions.map(option));
    list.hidden = !suggestions.length;
    input.ariaExpanded = !list.hidden;
    activate(-1);
  }

  function option(suggestion, n) {
    const { name, lang, label, findings } = suggestion;
    const onmousedown = (event) => choose(suggestion, event);
    return element(
      "li",
      { id: `${list.id}-${n}`, role: "option", onmousedown },
      element("b", { lang }, name),
      element("i", {}, name === label ? "" : label),
      element("small", {}, findings ? findings.toLocaleString("en") : ""),
    );
  }

  function choose(suggestion, event) {
    event.preventDefault();
    if (input.dataset.suggest === "visit") location.assign(suggestion.page);
    else input.value = suggestion.label;
    show([]);
  }

  Object.assign(input, { role: "combobox", ariaAutoComplete: "list", autocomplete: "off" });
  input.setAttribute("aria-controls", list.id);
  input.after(list);
  show([]);

  input.addEventListener("blur", () => show([]));
  input.addEventListener("input", async () => {
    const typed = input.value;
    const response = await fetch(`${source}?${new URLSearchParams({ q: typed })}`);
    const { suggestions = [] } = await response.json();
    if (input.value === typed && document.activeElement === input) show(suggestions);
  });
  input.addEventListener("keydown", (event) => {
    if (list.hidden) return;
    if (event.key === "Enter" && active >= 0) return choose(offered[active], event);
    if (event.key === "ArrowDown") activate((active + 1) % offered.length);
    else if (event.key === "ArrowUp") activate((active > 0 ? active : offered.length) - 1);
    else if (event.key === "Escape") show([]);
    else return;
    event.preventDefault();
  });
}

document.querySelectorAll("[data-suggest]").forEach(suggestUnder);
