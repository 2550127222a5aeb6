// Behind a reverse proxy with a name, on plain HTTP, where the browser offers no secure-context API.

import { once } from "node:events";
import { createServer, request } from "node:http";

import { test as base } from "@playwright/test";

import { launchOptions } from "../support/chromium.js";
import { WRITE_NOTE, button, expect, goalBox, step } from "../support/fixtures.js";
import { Scratch } from "../support/index.js";

const NAME = "sdlc.test";
const { args, ...options } = launchOptions();
base.use({ launchOptions: { ...options, args: [...args, `--host-resolver-rules=MAP ${NAME} 127.0.0.1`] } });

base("a goal runs through a proxy, under a strict content policy", async ({ page }) => {
  const scratch = new Scratch();
  const proxy = createServer((incoming, response) => {
    const { host, hostname, port } = new URL(server.url);
    const onward = { hostname, port, path: incoming.url, method: incoming.method, headers: { ...incoming.headers, host } };
    const relay = (answer) => answer.pipe(response.writeHead(answer.statusCode, answer.headers));
    incoming.pipe(request(onward, relay).on("error", () => response.destroy()));
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  const repository = scratch.repository();
  repository.configure({
    agents: { scripted: { command: [scratch.program("agent", WRITE_NOTE)] } },
    gates: [{ name: "check", command: "true" }],
  });
  scratch.serveOptions = ["--public-url", `http://${NAME}:${proxy.address().port}`];
  const server = await scratch.serve(repository);
  try {
    await page.goto(server.signInUrl);
    await page.locator("[data-ready]").waitFor();
    expect(await page.evaluate(() => [location.hostname, isSecureContext])).toEqual([NAME, false]);
    await goalBox(page).fill("Write a note");
    await button(page, "Start").click();
    await button(step(page, "land"), "Land").click();
    await expect(page.getByText("Landed 1 change")).toBeVisible();

    const blocked = await page.evaluate(() => {
      document.body.insertAdjacentHTML("beforeend", '<img src="/icon.svg" onload="window.injected = true">');
      return new Promise((resolve) => addEventListener("securitypolicyviolation", (it) => resolve(it.effectiveDirective)));
    });
    expect([blocked, await page.evaluate(() => window.injected)]).toEqual(["script-src-attr", undefined]);
  } finally {
    proxy.close();
    proxy.closeAllConnections();
    await scratch.remove();
  }
});
