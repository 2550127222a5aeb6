//! Seatbelt, the sandbox of macOS, through `sandbox-exec`. In its profiles the last rule that matches decides.

use std::ffi::OsString;

use super::rules::{Access, Rule};

const PROGRAM: &str = "/usr/bin/sandbox-exec";

/// `open` and Apple events would start a program outside the sandbox.
const BASE_PROFILE: &str = r#"(version 1)
(allow default)
(deny file-write*)
(deny appleevent-send)
(deny lsopen)
(deny signal)
(allow signal (target same-sandbox))
(allow file-write* (regex #"^/dev/(null|zero|u?random|tty|ptmx|ttys[0-9]+|fd/[0-9]+|std(out|err)|dtracehelper)$"))
"#;

/// Paths go in as parameters, so none can be read as part of the profile.
pub(super) fn arguments(rules: &[Rule]) -> Vec<OsString> {
    let (mut profile, mut parameters) = (BASE_PROFILE.to_owned(), Vec::new());
    for (number, (path, access)) in rules.iter().enumerate() {
        let (read, write, connect) = match access {
            Access::Write => ("allow", "allow", "allow"),
            Access::Temp => ("allow", "allow", "deny"),
            Access::Read => ("allow", "deny", "allow"),
            Access::Hide => ("deny", "deny", "deny"),
        };
        // Metadata stays readable, since programs look at each folder on the way to their own.
        let within = format!(r#"(subpath (param "PATH_{number}"))"#);
        profile += &format!(
            "({read} file-read-data {within})\n({write} file-write* {within})\n\
             ({connect} network-outbound (remote unix-socket {within}))\n"
        );
        parameters.push([format!("-DPATH_{number}=").into(), path.as_os_str().to_owned()].join("".as_ref()));
    }
    [PROGRAM.into(), "-p".into(), profile.into()].into_iter().chain(parameters).chain(["--".into()]).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_deeper_rule_comes_later_and_no_path_is_part_of_the_profile() {
        let rules = [("/data\")".into(), Access::Hide), ("/data\")/run".into(), Access::Write)];
        let words = arguments(&rules);
        let profile = words[2].to_str().unwrap();
        let position = |rule: &str| profile.find(rule).unwrap();
        let hidden = position(r#"(deny file-read-data (subpath (param "PATH_0")))"#);
        assert!(position("(deny file-write*)") < hidden);
        assert!(hidden < position(r#"(allow file-write* (subpath (param "PATH_1")))"#));
        assert!(!profile.contains("/data"));
        assert_eq!(words[3..], ["-DPATH_0=/data\")", "-DPATH_1=/data\")/run", "--"]);
    }
}
