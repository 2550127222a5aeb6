import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["test-results/"] },
  js.configs.recommended,
  { languageOptions: { globals: globals.nodeBuiltin } },
  // These hand functions to `page.evaluate`, which runs them in the browser.
  { files: ["tests/**", "bench/size.js", "screenshots.js"], languageOptions: { globals: globals.browser } },
  // Playwright reads a fixture's needs from its first parameter, so one with no needs takes `{}`.
  { rules: { "no-empty-pattern": ["error", { allowObjectPatternsAsParameters: true }] } },
];
