import { opencode } from "./opencode.js";

/** A fork of opencode that keeps its tools and the form of its settings. */
export const kilo = {
  ...opencode,
  name: "kilo",
  // The program that @kilocode/cli starts on x64, the only processor for which it is pinned.
  program: "@kilocode/cli-linux-x64-baseline/bin/kilo",
  signIn: "kilo auth login",

  env: () => ({
    KILO_DISABLE_AUTOUPDATE: "1",
    KILO_DISABLE_DEFAULT_PLUGINS: "1",
    KILO_DISABLE_LSP_DOWNLOAD: "1",
    KILO_DISABLE_MODELS_FETCH: "1",
    KILO_SESSION_RETRY_LIMIT: "1",
    KILO_TELEMETRY_LEVEL: "off",
  }),
  settings: (url) => ({ ".config/kilo/kilo.json": opencode.settings(url)[".config/opencode/opencode.json"] }),
};
