//! Who a caller is: the holder of the owner's token, or a signed-in browser.

use api::Result;
use api::services::{Caller, Identity};
use domain::digest;
use runner::{DataLock, new_secret, now};
use subtle::ConstantTimeEq;

use crate::store::Store;

/// The name of each of the dashboard's cookies starts with this.
pub const COOKIE_PREFIX: &str = "sdlc-";

pub struct SignIn {
    key: String,
    owner_token: String,
    store: Store,
}

impl SignIn {
    pub(crate) fn new(data: &DataLock, store: Store) -> Self {
        Self { key: data.sign_in_key.clone(), owner_token: data.owner_token.clone(), store }
    }

    /// The secret in the sign-in link.
    pub fn key(&self) -> &str {
        &self.key
    }

    /// Tells this data directory's cookie from another's, since cookies are shared between ports.
    pub fn cookie_name(&self) -> String {
        format!("{COOKIE_PREFIX}{}", &digest(self.key())[..8])
    }

    pub fn caller_with_token(&self, token: &str) -> Option<Caller> {
        is_same_secret(token, &self.owner_token).then(|| Identity::Owner.into())
    }

    /// Returns a new session's cookie, if the key is right.
    pub async fn start_session(&self, key: &str) -> Result<Option<String>> {
        if !is_same_secret(key, self.key()) {
            return Ok(None);
        }
        let cookie = new_secret();
        self.store.add_session(&self.session_id(&cookie)).await?;
        Ok(Some(cookie))
    }

    pub async fn caller_with_cookie(&self, cookie: &str) -> Result<Option<Caller>> {
        let session = self.session_id(cookie);
        let until = self.store.unlocked_until(&session).await?;
        Ok(until.map(|until| Identity::Browser { session, unlocked: until > now() }.into()))
    }

    /// The key is mixed in, so that replacing it signs every browser out.
    fn session_id(&self, cookie: &str) -> String {
        digest(format!("{}:{cookie}", self.key()))
    }
}

fn is_same_secret(given: &str, real: &str) -> bool {
    given.as_bytes().ct_eq(real.as_bytes()).into()
}
