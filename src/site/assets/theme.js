// Runs before the first paint, so that a page never flashes in the other theme.
document.documentElement.classList.add("scripted");
try {
  const theme = localStorage.getItem("libdoc-theme");
  if (theme) document.documentElement.dataset.theme = theme;
} catch {
  // Storage may be forbidden; the system's theme then holds.
}
