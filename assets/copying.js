// One listener serves every copy button, however often a page is drawn again.
window.ssudCopying ??= (document.addEventListener("click", async ({ target }) => {
  if (!target.matches(".copyable button")) return;
  const [text, status] = [target.previousElementSibling, target.nextElementSibling];
  try {
    await navigator.clipboard.writeText(text.textContent);
    status.textContent = "Copied.";
  } catch { // a page served over plain HTTP has no clipboard
    getSelection().selectAllChildren(text);
    status.textContent = "Selected. Press Ctrl+C, or ⌘C.";
  }
}), true);
