//! The files that tell systemd and launchd how to run the server.

pub(super) const LAUNCHD_LABEL: &str = "dev.sdlc.server";

pub(super) struct Unit {
    pub command: Vec<String>,
    /// A service does not get the shell's PATH, on which the agents and toolchains are.
    pub path: String,
    /// For keys and tokens, which do not belong in a unit.
    pub environment_file: String,
}

impl Unit {
    pub fn for_systemd(&self) -> String {
        let quoted = |word: &str| {
            format!(
                "\"{}\"",
                word.replace('\\', r"\\").replace('"', "\\\"").replace('\n', r"\n").replace('%', "%%")
            )
        };
        let command =
            Vec::from_iter(self.command.iter().map(|word| quoted(word).replace('$', "$$"))).join(" ");
        let (path, file) = (quoted(&format!("PATH={}", self.path)), self.environment_file.replace('%', "%%"));
        // With `mixed`, only the server gets SIGTERM. It then stops its agents, and commits their files.
        format!(
            "[Unit]\nDescription=SDLC Flow\n\n\
             [Service]\nExecStart={command}\nEnvironment={path}\nEnvironmentFile=-{file}\n\
             Restart=always\nRestartSec=5\nKillMode=mixed\n\n\
             [Install]\nWantedBy=default.target\n"
        )
    }

    /// launchd reads no file of variables, so a shell does.
    pub fn for_launchd(&self) -> String {
        let string =
            |text: &str| format!("<string>{}</string>", text.replace('&', "&amp;").replace('<', "&lt;"));
        let shell =
            ["/bin/sh", "-c", r#"set -a; [ ! -f "$0" ] || . "$0"; exec "$@""#, &self.environment_file];
        let arguments =
            String::from_iter(shell.into_iter().chain(self.command.iter().map(String::as_str)).map(string));
        format!(
            "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<plist version=\"1.0\"><dict>\n\
             <key>Label</key>{}\n<key>ProgramArguments</key><array>{arguments}</array>\n\
             <key>EnvironmentVariables</key><dict><key>PATH</key>{}</dict>\n\
             <key>RunAtLoad</key><true/>\n<key>KeepAlive</key><true/>\n</dict></plist>\n",
            string(LAUNCHD_LABEL),
            string(&self.path),
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn odd_paths_stay_one_argument_and_are_not_expanded() {
        let command = ["/my bin/sdlc", "--data-dir", "/100% $HOME \"<a&b>\""].map(str::to_owned).into();
        let unit = Unit { command, path: "/a b:/c".into(), environment_file: "/e".into() };
        let systemd = unit.for_systemd();
        assert!(
            systemd.contains(r#"ExecStart="/my bin/sdlc" "--data-dir" "/100%% $$HOME \"<a&b>\"""#),
            "{systemd}"
        );
        assert!(unit.for_launchd().contains(r#"<string>/100% $HOME "&lt;a&amp;b>"</string>"#));
    }
}
