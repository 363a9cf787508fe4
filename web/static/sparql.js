// Puts YASGUI's editor in the place of the form's text box. The form still sends the query.

const box = document.querySelector("#query");
const prefixes = JSON.parse(box.dataset.prefixes);
const terms = JSON.parse(box.dataset.terms);
const isClass = (iri) => /[/#][A-Z][^/#]*$/.test(iri) && !/\/[PF]\d+_/.test(iri);

// The stock completers would ask prefix.cc and LOV.
const completions = {
  prefixes: Object.entries(prefixes).map(([prefix, iri]) => `${prefix}: <${iri}>`),
  class: terms.filter(isClass),
  property: terms.filter((iri) => !isClass(iri)),
};
for (const [name, words] of Object.entries(completions)) {
  Object.assign(Yasqe.Autocompleters[name], {
    get: () => words,
    bulk: true,
    autoShow: true,
    persistenceId: null,
  });
}

const holder = document.createElement("div");
box.after(holder);
const run = () => box.form.requestSubmit();
const editor = new Yasqe(holder, {
  value: box.value,
  screenReaderLabel: "Query",
  lineWrapping: false,
  editorHeight: "auto",
  viewportMargin: Infinity,
  resizeable: false,
  showQueryButton: false,
  createShareableLink: null,
  consumeShareLink: null,
  persistenceId: null,
  extraKeys: { "Ctrl-Enter": run, "Cmd-Enter": run, Tab: false, "Shift-Tab": false },
});

// The endpoint knows our prefixes undeclared, so the editor must not call that an error.
const mode = editor.getMode();
const startState = mode.startState;
mode.startState = () => ({ ...startState(), prefixes: { ...prefixes } });
editor.setValue(box.value);
editor.clearHistory();

editor.on("change", () => (box.value = editor.getValue()));
box.hidden = true;
box.labels[0].addEventListener("click", () => editor.focus());
document.querySelector(".sparql .keys").hidden = false;
document.querySelector("#answer:target")?.scrollIntoView();
