//! Why a model gave no answer. Most agents pass on only their provider's error text, so the cause is read from
//! that.

use serde::{Deserialize, Serialize};

/// A temporary fault. The task waits and is tried again, which does not count as an attempt.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Outage {
    UsageLimit,
    Overloaded,
    NoNetwork,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fault {
    Outage(Outage),
    OutOfCredit,
    SignedOut,
}

// Phrases are separated by `|`. "credits" and "billing" are not listed alone, since usage limits mention them
// too.
const NO_CREDIT: &str = "billing_error|account_on_hold|credit balance|insufficient balance|insufficient credits|\
    insufficient_quota|out of credits|credits are depleted|spend cap|spending cap|requires billing|payment required|\
    in good standing|free tier of the model has been exhausted|free tier has been discontinued|\
    quota exceeded. check your plan";
const LIMITED: &str = "rate_limit|usagelimitexceeded|too many requests|rate limit|usage limit|limit reached|\
    quota exhausted|will reset";
const NO_NETWORK: &str = "econnrefused|connection refused|eai_again|getaddrinfo|econnreset|etimedout|can't reach|\
    unable to connect|cannot connect|couldn't connect|connection failed|connection error|fetch failed|proxy refused|\
    stream disconnected|could not connect|connection attempts failed|error sending request";
const OVERLOADED: &str = "server_error|overloaded|at capacity|high demand|service unavailable|bad gateway";
const SIGNED_OUT: &str =
    "providerautherror|authentication|cloud_credential_error|api key|api-key|unauthorized";

/// The HTTP status in words such as "API Error: 529 …", "unexpected status 503" or "402 Insufficient Balance".
fn status_in(words: &str) -> Option<i32> {
    let status_at = |text: &str| {
        let digits = text.split(|c: char| !c.is_ascii_digit()).next()?;
        digits.parse().ok().filter(|status| (400..600).contains(status))
    };
    let after = ["error: ", "error '", "status ", "status: ", "("]
        .into_iter()
        .flat_map(|mark| words.split(mark).skip(1));
    std::iter::once(words).chain(after).find_map(status_at)
}

impl Fault {
    /// `code` is the error's own, which for some agents is the provider's status. `words` hold its message, and
    /// any name that the agent gives its kind.
    ///
    /// The order of the checks matters: an exhausted quota may be a 429 that also mentions an API key.
    pub fn read(code: Option<i32>, words: &str) -> Option<Self> {
        let words = words.to_lowercase().replace('’', "'");
        let has = |signs: &str| signs.split('|').any(|sign| words.contains(sign));
        let is =
            |statuses: &[i32]| [code, status_in(&words)].iter().flatten().any(|it| statuses.contains(it));
        // From OpenAI this phrase means an empty balance. From Gemini, which sets `code` to 429, it means a
        // limit per minute.
        let is_spent = code != Some(429) && has("exceeded your current quota");
        Some(if is(&[402]) || has(NO_CREDIT) || is_spent {
            Self::OutOfCredit
        } else if is(&[429]) || has(LIMITED) {
            Self::Outage(Outage::UsageLimit)
        } else if has(NO_NETWORK) {
            Self::Outage(Outage::NoNetwork)
        } else if is(&[502, 503, 504, 529]) || status_in(&words) == Some(500) || has(OVERLOADED) {
            Self::Outage(Outage::Overloaded)
        } else if is(&[-32000, 401]) || has(SIGNED_OUT) {
            Self::SignedOut
        } else {
            return None;
        })
    }
}

impl Outage {
    pub fn describe(self) -> &'static str {
        match self {
            Self::UsageLimit => "The agent hit a usage limit",
            Self::Overloaded => "The agent's model is overloaded",
            Self::NoNetwork => "The agent cannot reach its model",
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn causes_that_share_their_words_are_told_apart() {
        let [limit, overloaded, offline] =
            [Outage::UsageLimit, Outage::Overloaded, Outage::NoNetwork].map(|it| Some(Fault::Outage(it)));
        let quota = "You exceeded your current quota, please check your plan and billing details.";
        for (code, words, expected) in [
            (-32603, quota, Some(Fault::OutOfCredit)),
            (429, quota, limit),
            (
                -32603,
                "usageLimitExceeded Quota exceeded. Check your plan and billing details.",
                Some(Fault::OutOfCredit),
            ),
            (-32603, "usageLimitExceeded You’ve hit your usage limit. Purchase more credits", limit),
            (-32603, "Quota exhausted. Switch to another API key", limit),
            (-32603, "Internal error (402 Add funds)", Some(Fault::OutOfCredit)),
            (-32603, "server_error API Error: 529 Overloaded", overloaded),
            (-32603, "server_error API Error: Can’t reach the API server", offline),
            (500, "exception TypeError: fetch failed sending request", offline),
            (500, "Cannot read properties of undefined", None),
            (-32603, "Incorrect API key provided", Some(Fault::SignedOut)),
            (-32603, "The file has 402 lines", None),
        ] {
            assert_eq!(Fault::read(Some(code), words), expected, "{words}");
        }
    }
}
