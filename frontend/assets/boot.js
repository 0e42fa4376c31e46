import start from "./weir.js";

const splash = document.getElementById("splash");
try {
  await start({ module_or_path: new URL("weir_bg.wasm", import.meta.url) });
  splash.remove();
} catch (error) {
  splash.textContent = `Weir's app could not be loaded (${error.message}). Reload the page to try again.`;
}
