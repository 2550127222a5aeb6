// A real Gitea server on loopback, with SQLite, and with the users `owner`, `writer` and `reader`.

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { chownSync, copyFileSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import path from "node:path";

import { PROJECT_ROOT, requireProgram } from "../programs.js";
import { waitFor } from "../wait.js";

const NOBODY = 65534;

// The zone is not UTC, as on many self-hosted servers.
const settings = (port) => `[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = ${port}
ROOT_URL = http://127.0.0.1:${port}/
DISABLE_SSH = true
OFFLINE_MODE = true
LFS_START_SERVER = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
[security]
INSTALL_LOCK = true
[time]
DEFAULT_UI_LOCATION = Asia/Tokyo
[cron.update_checker]
ENABLED = false
[log]
LEVEL = Error
`;

async function freePort() {
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address();
  await once(probe.close(), "close");
  return port;
}

export class GiteaServer {
  tokens = {};
  #dir;
  #process;

  async start() {
    const [dir, port] = [realpathSync(mkdtempSync(path.join(tmpdir(), "sdlc-gitea-"))), await freePort()];
    [this.#dir, this.url] = [dir, `http://127.0.0.1:${port}`];
    const [program, config] = [path.join(dir, "gitea"), path.join(dir, "app.ini")];
    // Gitea does not run as root, and another user may not be able to read the checkout.
    const user = process.getuid() === 0 ? { uid: NOBODY, gid: NOBODY } : {};
    copyFileSync(requireProgram(path.join(PROJECT_ROOT, ".tools/gitea/bin/gitea")), program);
    writeFileSync(config, settings(port));
    if (user.uid) for (const file of [dir, config]) chownSync(file, NOBODY, NOBODY);

    const env = { HOME: dir, USER: "gitea", GITEA_WORK_DIR: dir, PATH: `${path.dirname(requireProgram("git"))}:/usr/bin:/bin` };
    const options = { ...user, env, cwd: dir };
    const run = (...args) => execFileSync(program, [...args, "--config", config], { ...options, encoding: "utf8" });
    run("migrate");
    for (const name of ["owner", "writer", "reader"]) {
      const account = ["--username", name, "--email", `${name}@example.com`, "--random-password", "--must-change-password=false"];
      run("admin", "user", "create", ...account);
      const scopes = "write:repository,write:issue,write:user";
      this.tokens[name] = run("admin", "user", "generate-access-token", "--username", name, "--scopes", scopes, "--raw").trim();
    }
    this.#process = spawn(program, ["web", "--config", config], { ...options, stdio: "ignore" });
    await waitFor("Gitea to answer", () => this.request("owner", "GET", "/version").catch(() => false));
  }

  async stop() {
    if (this.#process?.kill("SIGKILL")) await once(this.#process, "exit");
    rmSync(this.#dir, { recursive: true, force: true, maxRetries: 5 });
  }

  async request(login, method, route, body) {
    const headers = { authorization: `token ${this.tokens[login]}`, "content-type": "application/json" };
    const response = await fetch(`${this.url}/api/v1${route}`, { method, headers, body: JSON.stringify(body) });
    const text = await response.text();
    if (!response.ok) throw new Error(`${method} ${route}: ${response.status} ${text}`);
    return JSON.parse(text || "{}");
  }
}
