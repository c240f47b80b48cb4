// An iframe that has the focus receives the key presses of a presentation remote.

// Return the focus to the deck after a gesture. The timer waits for the browser to move it first.
for (const type of ["pointerup", "pointercancel", "click"]) {
  addEventListener(type, (event) => event.pointerType && setTimeout(() => parent.focus()));
}

// A keyboard user keeps the focus and the arrow keys, so forward only the paging keys.
addEventListener("keydown", (event) => {
  const method = { PageDown: "next", PageUp: "prev" }[event.key];
  if (!method) return;
  event.preventDefault();
  parent.focus();
  parent.postMessage(JSON.stringify({ method }), "*");
});
