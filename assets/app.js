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
}
