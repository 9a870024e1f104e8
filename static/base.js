// Small behaviours that several pages share.

const failed = document.getElementById("request-failed");

document.addEventListener("htmx:afterRequest", ({ detail }) => {
  // The review screen reports its own connection.
  if (!document.getElementById("review")) failed.hidden = detail.successful !== false;
});
document.addEventListener("htmx:sendError", () => {
  if (!document.getElementById("review")) failed.hidden = false;
});

document.addEventListener("submit", (event) => {
  const question = event.target.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});

const upload = document.getElementById("upload");
upload?.addEventListener("htmx:xhr:progress", ({ detail }) => {
  const bar = upload.querySelector("progress");
  bar.hidden = false;
  if (detail.total) bar.value = Math.max(bar.value, detail.loaded / detail.total);
});

// Refuse what is past the limits before it is sent.
upload?.files.addEventListener("change", ({ target }) => {
  const { maxMb, maxFiles } = target.dataset;
  const large = [...target.files].find((file) => file.size > maxMb * 1e6);
  if (large) target.setCustomValidity(`${large.name} is larger than ${maxMb} MB; split it.`);
  else if (target.files.length > maxFiles) target.setCustomValidity(`Choose at most ${maxFiles} files.`);
  else target.setCustomValidity("");
});
