//! A repository's address, as people paste it and as git stores it.

use api::{Error, Result};

use super::advice;

#[derive(Clone, Debug, PartialEq)]
pub struct Remote {
    pub url: String,
    pub branch: Option<String>,
    /// In lower case, with no user or port.
    pub host: String,
    /// Of an HTTP URL that names one.
    pub port: Option<u16>,
    /// With no slash at either end, and no `.git`.
    pub path: String,
    /// The last two parts of the path: `owner/name`.
    pub repository: String,
    has_credentials: bool,
}

/// An HTTP header for git to send, and the URLs that it may be sent to.
pub struct Credential {
    pub url_prefix: String,
    pub header: String,
}

impl Remote {
    /// Takes `https://`, `http://`, `ssh://` and `user@host:path`, each with an optional `#branch`.
    pub fn parse(text: &str) -> Option<Self> {
        let (url, branch) = text.trim().split_once('#').unwrap_or((text.trim(), ""));
        let (scheme, (authority, path)) = match url.split_once("://") {
            Some((scheme @ ("https" | "http" | "ssh"), rest)) => (scheme, rest.split_once('/')?),
            None if url.starts_with(char::is_alphanumeric) => {
                ("ssh", url.split_once(':').filter(|(authority, _)| authority.contains('@'))?)
            }
            _ => return None,
        };
        let (user, address) = authority.rsplit_once('@').unwrap_or(("", authority));
        let host = address.split(':').next()?.to_lowercase();
        let port =
            address.split_once(':').and_then(|(_, port)| port.parse().ok()).filter(|_| scheme != "ssh");
        let path = path.trim_matches('/').trim_end_matches(".git");
        let mut parts = path.rsplit('/');
        let (name, owner) = (parts.next()?, parts.next()?);
        let is_plain = [&*host, owner, name].into_iter().all(Self::is_plain);
        is_plain.then(|| Self {
            url: url.to_owned(),
            branch: (!branch.is_empty()).then(|| branch.to_owned()),
            repository: format!("{owner}/{name}"),
            has_credentials: if scheme == "ssh" { user.contains(':') } else { !user.is_empty() },
            host,
            port,
            path: path.to_owned(),
        })
    }

    /// A repository on this machine, at the full path `dir`.
    pub fn local(dir: &str, branch: Option<&str>) -> Self {
        let name =
            dir.trim_end_matches('/').trim_end_matches(".git").trim_end_matches('/').rsplit('/').next();
        Self {
            url: dir.to_owned(),
            branch: branch.map(str::to_owned),
            host: String::new(),
            port: None,
            path: dir.to_owned(),
            repository: format!("local/{}", name.unwrap_or_default()),
            has_credentials: false,
        }
    }

    pub fn is_ssh(&self) -> bool {
        !self.url.starts_with("http://") && !self.url.starts_with("https://")
    }

    /// Safe as one part of a path or a URL.
    pub fn is_plain(part: &str) -> bool {
        let is_allowed = |c: char| c.is_ascii_alphanumeric() || "._-".contains(c);
        part.chars().all(is_allowed) && !part.starts_with('-') && !part.trim_matches('.').is_empty()
    }

    pub fn is_same_as(&self, other: &Self) -> bool {
        self.host == other.host && self.repository.eq_ignore_ascii_case(&other.repository)
    }

    /// Refuses a URL with credentials. A clone would keep them in its config, where every agent could read
    /// them.
    pub fn require_no_credentials(&self) -> Result<()> {
        if self.has_credentials { Err(Error::bad_request(advice::CREDENTIALS_IN_URL)) } else { Ok(()) }
    }

    /// Where its clone goes unless the person says otherwise.
    pub fn usual_folder(&self) -> String {
        let branch = self.branch.iter().map(|name| format!("@{}", name.replace(['/', '\\'], "-")));
        format!("~/sdlc/{}{}", self.repository, branch.collect::<String>())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_of_an_address_names_the_same_repository() {
        let plain = Remote::parse("https://github.com/acme/shop").unwrap();
        for text in [
            "git@github.com:acme/shop.git",
            " https://GitHub.com/Acme/shop/ ",
            "ssh://git@github.com:22/acme/shop",
        ] {
            assert!(Remote::parse(text).unwrap().is_same_as(&plain), "{text}");
        }
        assert_eq!(Remote::parse("https://h/a/b.git#fix/x").unwrap().usual_folder(), "~/sdlc/a/b@fix-x");
    }

    #[test]
    fn paths_other_transports_and_credentials_are_not_cloned() {
        for text in ["/a/b", "~/me@x:a/b", "file:///a/b", "ext::sh -c a/b", "https://h/../b", "ssh://-oX/a/b"]
        {
            assert_eq!(Remote::parse(text), None, "{text}");
        }
        assert!(Remote::parse("https://token@h/a/b").unwrap().require_no_credentials().is_err());
        assert!(Remote::parse("git@h:a/b").unwrap().require_no_credentials().is_ok());
    }
}
