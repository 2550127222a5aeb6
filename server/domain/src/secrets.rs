//! Keeps the secrets that a run was given out of its logs.

const MASK: &str = "[hidden]";
/// Masking a shorter value, such as `1` or `true`, would hide ordinary text.
const MIN_SECRET_LENGTH: usize = 8;

/// Masks text that arrives in pieces, even where a secret is split between two.
#[derive(Clone, Default)]
pub struct Mask {
    secrets: Vec<String>,
    /// The end of the text so far, where that may be the start of a secret.
    held: String,
}

impl Mask {
    pub fn new(values: impl IntoIterator<Item = String>) -> Self {
        let mut secrets: Vec<_> =
            values.into_iter().filter(|value| value.len() >= MIN_SECRET_LENGTH).collect();
        secrets.sort_by_key(|secret| std::cmp::Reverse(secret.len()));
        Self { secrets, held: String::new() }
    }

    pub fn whole(&self, text: &str) -> String {
        self.secrets.iter().fold(text.to_owned(), |text, secret| text.replace(secret, MASK))
    }

    pub fn piece(&mut self, text: &str) -> String {
        let joined = self.rest() + text;
        let mut text = self.whole(&joined);
        let starts =
            self.secrets.iter().flat_map(|secret| secret.char_indices().map(|(end, _)| &secret[..end]));
        let unsure = starts.filter(|start| text.ends_with(start)).map(str::len).max().unwrap_or(0);
        self.held = text.split_off(text.len() - unsure);
        text
    }

    /// What was held back, once no more pieces follow.
    pub fn rest(&mut self) -> String {
        std::mem::take(&mut self.held)
    }
}

pub(crate) fn is_secret_name(name: &str) -> bool {
    const SIGNS: [&str; 7] = ["KEY", "TOKEN", "SECRET", "PASS", "CREDENTIAL", "AUTH", "DSN"];
    SIGNS.iter().any(|sign| name.to_uppercase().contains(sign))
}

/// The `user:password` of each URL in `text`, and the password alone. A URL need not have a scheme.
pub(crate) fn in_urls(text: &str) -> Vec<String> {
    let secrets = |url: &str| {
        let (sign_in, host) = url.split_once("://").map_or(url, |(_, rest)| rest).rsplit_once('@')?;
        // Add the host to short credentials, so that they are long enough to be masked.
        let whole =
            if sign_in.len() < MIN_SECRET_LENGTH { format!("{sign_in}@{host}") } else { sign_in.to_owned() };
        Some([whole, sign_in.split_once(':').map_or(sign_in, |(_, password)| password).to_owned()])
    };
    text.split([' ', ',', '|']).filter_map(secrets).flatten().collect()
}

/// The values whose names say that they are secret, in `.env`, or in JSON or YAML with one on each line.
pub fn in_env_file(text: &str) -> impl Iterator<Item = String> {
    text.lines().filter_map(|line| {
        let (name, value) = match line.split_once(':') {
            Some((name, value)) if !name.trim().contains(['=', ' ']) => (name, value),
            _ => line.split_once('=')?,
        };
        let has_password = value.contains("://") && value.contains('@');
        (has_password || is_secret_name(name)).then(|| unquoted(value.trim()).to_owned())
    })
}

/// The value without its quotes, and without a comment or a comma after it.
fn unquoted(value: &str) -> &str {
    let quoted = ['"', '\''].into_iter().find_map(|quote| value.strip_prefix(quote)?.split_once(quote));
    quoted.or(value.split_once(" #")).map_or(value, |(value, _)| value.trim_end())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_secret_is_masked_wherever_the_pieces_break() {
        let text = "key sk-12345678, not sk-1 or true";
        for cut in 0..text.len() {
            let mut mask = Mask::new(["sk-12345678", "true"].map(str::to_owned));
            let masked = mask.piece(&text[..cut]) + &mask.piece(&text[cut..]) + &mask.rest();
            assert_eq!(masked, "key [hidden], not sk-1 or true");
        }
    }

    #[test]
    fn only_the_secret_values_of_an_env_file_count() {
        let file = "MODE=development\r\nexport api_key=\"abc\"\r\nDB=postgres://me:pw@host/db\r\n";
        assert_eq!(Vec::from_iter(in_env_file(file)), ["abc", "postgres://me:pw@host/db"]);
        let file = "KEY=/a:b  # live\n  \"token\": \"c=\",\nauth: 'd #1' # old\n# Auth: see the docs\n";
        assert_eq!(Vec::from_iter(in_env_file(file)), ["/a:b", "c=", "d #1"]);
    }
}
