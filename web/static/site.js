// Comforts only: every page and form works without them.

const NO_ANSWER = "The site did not answer. Is it still running?";
const toast = document.querySelector(".toast");

function say(message) {
  toast.textContent = message;
  toast.getAnimations().forEach((animation) => (animation.currentTime = 0));
}

function on(type, selector, handle) {
  document.addEventListener(type, (event) => {
    const target = event.target.closest(selector);
    if (target) handle(target, event);
  });
}

function parsed(html) {
  return new DOMParser().parseFromString(html, "text/html");
}

// An error page explains itself in its lead.
function complaint(page) {
  return page?.querySelector(".lead")?.textContent ?? NO_ANSWER;
}

function showBusy(form, words) {
  const button = form.querySelector("button:last-of-type");
  button.dataset.words ??= button.textContent;
  button.textContent = words ?? button.dataset.words;
  button.disabled = Boolean(words);
}

on("click", "[data-print]", () => print());

on("click", "[data-back]", (_, event) => {
  if (history.length < 2) return;
  event.preventDefault();
  history.back(); // which keeps what was typed
});

on("click", "[data-copy]", async (button) => {
  const citation = button.previousElementSibling;
  getSelection().selectAllChildren(citation);
  try {
    await navigator.clipboard.writeText(citation.textContent);
    say("Copied.");
  } catch {
    say("The citation is selected, ready to copy."); // plain HTTP has no clipboard
  }
});

on("change", ".drop input", ({ files, nextElementSibling: prompt }) => {
  prompt.dataset.words ??= prompt.textContent;
  prompt.textContent = files.length > 1 ? `${files.length} files` : (files[0]?.name ?? prompt.dataset.words);
});

on("submit", "[data-slow]", (form) => showBusy(form, form.dataset.slow));
addEventListener("pageshow", () => document.querySelectorAll("[data-slow]").forEach((form) => showBusy(form)));

on("submit", "[data-stay]", async (form, event) => {
  event.preventDefault();
  const response = await fetch(form.action, { method: "POST", body: new FormData(form) }).catch(() => null);
  const page = response && parsed(await response.text());
  say(response?.ok ? page.querySelector(".toast").textContent : complaint(page));
  if (!response?.ok) return;
  const names = page.querySelector("#list-names");
  document.querySelector("#list-names").replaceWith(names);
  form.closest("details").open = false;
  form.closest("details").querySelector("summary").focus();
});

// `fetch` cannot tell how much has been sent.
on("submit", "[data-upload]", (form, event) => {
  event.preventDefault();
  const bytes = [...form.elements.files.files].reduce((sum, file) => sum + file.size, 0);
  if (bytes > form.dataset.upload) return say(`That is more than the limit of ${form.dataset.upload / 2 ** 20} MB.`);
  const request = Object.assign(new XMLHttpRequest(), { responseType: "document" });
  request.upload.onprogress = ({ loaded, total }) => showBusy(form, `Sending… ${Math.round((100 * loaded) / total)}%`);
  request.onloadend = () => {
    if (request.status === 200) return location.assign(request.responseURL);
    showBusy(form);
    say(complaint(request.response));
  };
  request.open("POST", form.action);
  request.send(new FormData(form));
});

async function followJobs() {
  const jobs = document.querySelector("#jobs[data-busy]");
  if (!jobs) return;
  await new Promise((resolve) => setTimeout(resolve, 1000));
  const response = await fetch(location.pathname).catch(() => null);
  if (!response?.ok) return say(NO_ANSWER);
  const page = parsed(await response.text());
  const fresh = page.querySelector("#jobs");
  if (fresh.innerHTML !== jobs.innerHTML) jobs.replaceChildren(...fresh.children);
  jobs.toggleAttribute("data-busy", "busy" in fresh.dataset);
  if (!("busy" in fresh.dataset)) document.querySelector("#meaning").replaceWith(page.querySelector("#meaning"));
  followJobs();
}

followJobs();
if (matchMedia("(width < 56rem)").matches) document.querySelector(".filters")?.removeAttribute("open");
