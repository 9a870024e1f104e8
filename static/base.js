// Small behaviours that several pages share.

const failed = document.getElementById("request-failed");

// A page on which words are decided reports its own connection and outbox.
if (!document.getElementById("item")) {
  document.addEventListener("htmx:afterRequest", ({ detail }) => (failed.hidden = detail.successful !== false));
  document.addEventListener("htmx:sendError", () => (failed.hidden = false));
  const unsaved = document.getElementById("unsaved");
  if (unsaved) unsaved.hidden = !Object.keys(localStorage).some((key) => key.startsWith(unsaved.dataset.prefix));
}

document.addEventListener("submit", (event) => {
  const question = event.submitter?.dataset.confirm ?? event.target.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});
