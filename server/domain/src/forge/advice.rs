//! What a person is told when no forge is set up, or its token does not work. These sentences name the settings of
//! each supported forge, so no other rule has to.

pub const PULL_REQUEST_NEEDS_FORGE: &str = "A pull request needs GITHUB_TOKEN, GITLAB_TOKEN or GITEA_TOKEN on the server, and a remote `origin` on that forge.";
pub const PULL_REQUEST_SKIPPED: &str = "No pull request: that needs GITHUB_TOKEN, GITLAB_TOKEN or GITEA_TOKEN, and a remote `origin` on that forge";
pub const NO_TOKEN: &str = "The server has no GITHUB_TOKEN, GITLAB_TOKEN or GITEA_TOKEN for that. Set it and restart, or give a repository's URL.";
pub const CHECK_TOKEN: &str = "Check that forge's token, and what it may reach.";
pub const CHECK_CLONE: &str = "Check the URL, the branch, and GITHUB_TOKEN, GITLAB_TOKEN or GITEA_TOKEN.";
pub const CREDENTIALS_IN_URL: &str = "That URL holds a user name or token. Leave it out, and set GITHUB_TOKEN, GITLAB_TOKEN or GITEA_TOKEN on the server.";
