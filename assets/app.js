// What the pages need of the browser besides their diagrams. It is run once for each load of the app.
if (!window.ssudStarted) {
  window.ssudStarted = true;

  // Streamlit remembers the theme by the page that the app was loaded on. Give every page the same.
  const themeKey = (address) => `stActiveTheme-${new URL(address).pathname}-v2`;
  const own = themeKey(location.href);
  const shareTheme = () => {
    const theme = localStorage.getItem(own);
    if (theme) for (const link of document.querySelectorAll(".st-key-navigation a")) localStorage.setItem(themeKey(link.href), theme);
  };
  for (const moment of ["pagehide", "pointerdown", "keydown"]) addEventListener(moment, shareTheme, true);

  // While the sentence box has one line it looks like a field, so Enter parses.
  addEventListener("keydown", (event) => {
    const box = event.target;
    const isPlainEnter = event.key === "Enter" && !event.shiftKey && !event.isComposing;
    if (!isPlainEnter || !box.matches?.(".st-key-sentence-row textarea") || box.value.includes("\n")) return;
    event.preventDefault();
    event.stopPropagation();
    box.closest('[data-testid="stForm"]').querySelector('[data-testid="stFormSubmitButton"] button').click();
  }, true);
}
