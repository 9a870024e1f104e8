// Sends the chosen files a few at a time, so that any number can be chosen, with one progress bar.

const BATCH_FILES = 20;
const BATCH_BYTES = 20e6;

const form = document.getElementById("upload");
const [input, button, bar, error] = ["[type=file]", "button.primary", "progress", ".errorlist"].map((s) => form.querySelector(s));
const size = (files) => files.reduce((sum, file) => sum + file.size, 0);

function send(files, onProgress) {
  const body = new FormData(form);
  body.delete(input.name);
  for (const file of files) body.append(input.name, file);
  return new Promise((resolve) => {
    const request = new XMLHttpRequest();
    request.upload.onprogress = ({ loaded, total }) => onProgress(loaded / total);
    request.onloadend = () => resolve(request);
    request.open("POST", form.action);
    request.setRequestHeader("Accept", "application/json");
    request.send(body);
  });
}

input.addEventListener("change", () => {
  const large = [...input.files].find((file) => file.size > input.dataset.maxMb * 1e6);
  input.setCustomValidity(large ? `${large.name} is larger than ${input.dataset.maxMb} MB; split it.` : "");
});

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  const left = [...input.files];
  Object.assign(bar, { hidden: false, max: size(left), value: 0 });
  button.disabled = true;
  let answer;
  while (left.length) {
    const batch = [];
    while (batch.length < Math.min(BATCH_FILES, left.length) && size(batch) < BATCH_BYTES) batch.push(left[batch.length]);
    const before = bar.value;
    answer = await send(batch, (share) => (bar.value = before + share * size(batch)));
    if (answer.status !== 204) break;
    left.splice(0, batch.length);
  }
  if (!left.length) return location.assign(form.dataset.next);
  // Keep only the unsent files chosen, so that trying again doubles nothing.
  const unsent = new DataTransfer();
  for (const file of left) unsent.items.add(file);
  input.files = unsent.files;
  const refused = answer.status === 400 && answer.getResponseHeader("Content-Type").startsWith("text/plain");
  // The server hangs up on a large upload whose login has expired, which looks like any outage.
  const page = refused ? null : await fetch(location.href, { method: "HEAD", headers: { Accept: "application/json" } }).catch(() => null);
  const advice = page?.status === 401 ? "You are signed out. Load the page again, and send" : "Press Upload to send";
  error.textContent = refused ? answer.responseText : `The upload stopped at ${left[0].name}. ${advice} the ${left.length} left.`;
  bar.hidden = true;
  button.disabled = false;
});
