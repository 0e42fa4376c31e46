// Runs before the first paint, so that a chosen theme never flashes the other.
try {
  document.documentElement.dataset.theme = localStorage.getItem("weir.theme") ?? "system";
} catch {
  // Storage is blocked: the system's theme applies.
}
