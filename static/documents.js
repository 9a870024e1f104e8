// The documents pages: ticking rows, adding metadata rows, and forms that apply each change.

const FOCUS = "tagsift-preview-focus";

const boxes = () => [...document.querySelectorAll("#list tbody [type=checkbox]")];

function showTicked() {
  const bulk = document.getElementById("bulk");
  if (!bulk) return;
  const ticked = boxes().filter((box) => box.checked).length;
  const [page, all] = ["#tick-page", "#tick-all"].map((s) => document.querySelector(s));
  page.checked = ticked === boxes().length;
  page.indeterminate = ticked > 0 && !page.checked;
  if (all) {
    all.checked &&= page.checked;
    all.closest("label").hidden = !page.checked;
  }
  bulk.disabled = !ticked;
  document.getElementById("ticked").textContent = ticked ? `${all?.checked ? all.dataset.count : ticked} ticked` : "Tick documents to change them";
}

document.addEventListener("change", ({ target }) => {
  if (target.id === "tick-page") for (const box of boxes()) box.checked = target.checked;
  showTicked();
  if (target.form?.id !== "settings") return;
  document.getElementById("import")?.setAttribute("disabled", "");
  if (!("quick" in target.form.dataset)) return;
  sessionStorage.setItem(FOCUS, target.name);
  target.form.requestSubmit();
});

// A small file is read again after each change, and the keyboard goes on from where it was.
function refocus() {
  const field = document.getElementById("settings")?.elements.namedItem(sessionStorage.getItem(FOCUS));
  if (!field) return;
  field.focus();
  sessionStorage.removeItem(FOCUS);
}
refocus();
document.addEventListener("htmx:afterSettle", refocus);
addEventListener("pageshow", showTicked);
document.addEventListener("htmx:oobAfterSwap", showTicked);

// The list is renewed while jobs run, but not under the hands of someone who is using it.
document.addEventListener("htmx:oobBeforeSwap", ({ detail }) => {
  const typed = [...detail.target.querySelectorAll("[type=search]")].some((input) => input.value !== input.defaultValue);
  if (typed || detail.target.querySelector(":focus, input:checked")) detail.shouldSwap = false;
});

document.addEventListener("click", ({ target }) => {
  if (!("addEntry" in target.dataset)) return;
  const entry = target.previousElementSibling.cloneNode(true);
  for (const input of entry.children) input.value = "";
  entry.lastElementChild.ariaLabel = "Value";
  target.before(entry);
  entry.firstElementChild.focus();
});

// Typing a tag to use instead says what to do with it.
document.addEventListener("input", ({ target }) => {
  if (target.matches(".new-tags [list]")) target.closest("tr").querySelector("select").value = target.value ? "use" : "add";
});

// Enter in the key or value of the bulk bar sets metadata, and does not press the bar's first button.
document.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || !event.target.matches("#bulk input[type=text]")) return;
  event.preventDefault();
  document.getElementById("set-metadata").click();
});
