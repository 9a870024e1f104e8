// The review screen's keys, in a practice round.

document.querySelector(".sentence mark")?.scrollIntoView({ block: "nearest" });

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.repeat) return;
  if (event.key === "Enter" && event.target.closest("a, button")) return;
  // On a keyboard whose top row needs Shift for digits, the key's place counts.
  const keys = [event.key.toLowerCase(), event.code.replace(/^(Digit|Key)/, "").toLowerCase()];
  const controls = [...document.querySelectorAll("[data-key]:not(:disabled)")];
  keys.map((key) => controls.find((control) => control.dataset.key === key)).find(Boolean)?.click();
});
