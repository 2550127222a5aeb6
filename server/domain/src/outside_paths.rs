//! Relative paths that lead out of the repository, such as `path = "../lib"` in a manifest.

/// The files that are searched for such paths, as git's globs: those at the root, and manifests at any depth.
pub const SEARCHED: [&str; 12] = [
    "*",
    "**/Cargo.toml",
    "**/package.json",
    "**/tsconfig*.json",
    "**/go.mod",
    "**/pyproject.toml",
    "**/requirements*.txt",
    "**/Gemfile",
    "**/composer.json",
    "**/settings.gradle*",
    "**/*.csproj",
    "**/CMakeLists.txt",
];

/// What [`SEARCHED`] files are searched for, as an extended regular expression.
pub const PATTERN: &str = r"(\.\./)+[[:alnum:]_.@+-]+";

/// Where a path leads once it has left the repository.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct OutsidePath {
    /// How many folders above the repository's root it goes: 1 for one that lies beside the repository.
    pub up: usize,
    pub name: String,
}

impl OutsidePath {
    /// The outside paths that `text`, the content of `file`, names. A command counts as a file at the root.
    pub fn named_in(file: &str, text: &str) -> Vec<Self> {
        let is_name = |c: char| c.is_alphanumeric() || "_.@+-/".contains(c);
        let leads_out = |word: &str| {
            let rest = word.trim_start_matches("./").trim_start_matches("../");
            let up =
                word.matches("../").count().checked_sub(file.matches('/').count()).filter(|&up| up > 0)?;
            let name = rest.split('/').next().filter(|name| !matches!(*name, "" | "." | ".."))?;
            (!rest.contains("../")).then(|| Self { up, name: name.to_owned() })
        };
        text.split(|c| !is_name(c)).filter_map(leads_out).collect()
    }

    /// As it is spelt from the repository's root.
    pub fn path(&self) -> String {
        format!("{}{}", "../".repeat(self.up), self.name)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_path_that_leaves_the_root_counts() {
        let paths =
            |file, text| Vec::from_iter(OutsidePath::named_in(file, text).iter().map(OutsidePath::path));
        assert_eq!(paths("package.json", r#""file:../ui/dist" "../../tools""#), ["../ui", "../../tools"]);
        assert_eq!(paths("crates/a/Cargo.toml", "../b ../../c ../../../core"), ["../core"]);
        assert_eq!(paths("", "cd web && cat x/../y; sh ../check.sh"), ["../check.sh"]);
    }
}
