// Small behaviours that several pages share.

const failed = document.getElementById("request-failed");

// The review screen reports its own connection.
if (!document.getElementById("review")) {
  document.addEventListener("htmx:afterRequest", ({ detail }) => (failed.hidden = detail.successful !== false));
  document.addEventListener("htmx:sendError", () => (failed.hidden = false));
}

document.addEventListener("submit", (event) => {
  const question = event.target.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});
