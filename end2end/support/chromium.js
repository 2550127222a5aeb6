// The machine's own Chromium. Playwright's download of a browser is never used.

import { findProgram } from "./programs.js";

const USUAL_NAMES = [
  "chromium",
  "chromium-browser",
  "google-chrome",
  "google-chrome-stable",
  "/Applications/Chromium.app/Contents/MacOS/Chromium",
  "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
];

export function findChromium() {
  const names = process.env.CHROMIUM ? [process.env.CHROMIUM] : USUAL_NAMES;
  return names.map(findProgram).find(Boolean);
}

/** For Playwright's `launchOptions` and `chromium.launch`. */
export function launchOptions() {
  const executablePath = findChromium();
  if (!executablePath) throw new Error("Chromium was not found. Install it, or set CHROMIUM to its path.");
  return {
    executablePath,
    args: [
      "--disable-background-networking",
      "--disable-component-update",
      "--disable-gpu",
      "--disable-quic",
      "--disable-sync",
      "--no-first-run",
    ],
  };
}
