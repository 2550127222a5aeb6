//! Who a caller is: the owner's token, browser sessions, and the PIN that makes a browser a reviewer.

use anyhow::{Context, anyhow};
use argon2::password_hash::phc::PasswordHash;
use argon2::{Argon2, PasswordHasher, PasswordVerifier};
use async_trait::async_trait;
use domain::api::{NewPin, PinState};
use domain::services::{Caller, Identity, Pins};
use domain::{Error, Result, access};
use subtle::ConstantTimeEq;

use crate::{Engine, digest, new_secret, now};

fn is_same_secret(given: &str, real: &str) -> bool {
    given.as_bytes().ct_eq(real.as_bytes()).into()
}

impl Engine {
    pub fn sign_in_key(&self) -> &str {
        &self.shared.data.sign_in_key
    }

    /// Tells this data directory's cookie from another's, since cookies are shared between ports.
    pub fn cookie_name(&self) -> String {
        format!("sdlc-{}", &digest(self.sign_in_key())[..8])
    }

    pub fn caller_with_token(&self, token: &str) -> Option<Caller> {
        is_same_secret(token, &self.shared.data.owner_token).then(|| Identity::Owner.into())
    }

    /// Returns a new session's cookie, if the key is right.
    pub async fn sign_in(&self, key: &str) -> Result<Option<String>> {
        if !is_same_secret(key, self.sign_in_key()) {
            return Ok(None);
        }
        let cookie = new_secret();
        self.shared.store.add_session(&self.session_id(&cookie)).await?;
        Ok(Some(cookie))
    }

    pub async fn caller_with_cookie(&self, cookie: &str) -> Result<Option<Caller>> {
        let session = self.session_id(cookie);
        let until = self.shared.store.unlocked_until(&session).await?;
        Ok(until.map(|until| Identity::Browser { session, unlocked: until > now() }.into()))
    }

    /// The key is mixed in, so that replacing it signs every browser out.
    fn session_id(&self, cookie: &str) -> String {
        digest(format!("{}:{cookie}", self.sign_in_key()))
    }

    pub(super) async fn require_pin(&self, caller: &Caller) -> Result<()> {
        match access::pin_to_check(caller)? {
            Some(guess) => self.check_pin(guess.to_owned()).await,
            None => Ok(()),
        }
    }

    async fn check_pin(&self, guess: String) -> Result<()> {
        let _turn = self.pin_turn.lock().await;
        let store = &self.shared.store;
        let pin = store.pin().await?.ok_or_else(|| Error::refused("There is no PIN yet. Set one first."))?;
        if pin.locked_out_until > now() {
            return Err(access::locked_out(pin.locked_out_until - now()));
        }
        // Counted as wrong before it is checked, so that hanging up or a crash wins no free try.
        let tries = pin.wrong_tries + 1;
        store.set_wrong_tries(tries, access::lockout_ms(tries).map_or(0, |delay| now() + delay)).await?;
        let is_right = tokio::task::spawn_blocking(move || {
            PasswordHash::new(&pin.hash)
                .is_ok_and(|hash| Argon2::default().verify_password(guess.as_bytes(), &hash).is_ok())
        });
        if !is_right.await.context("Checking the PIN failed")? {
            return Err(access::wrong_pin(tries));
        }
        store.set_wrong_tries(0, 0).await?;
        Ok(())
    }

    async fn set_unlocked(&self, caller: &Caller, unlocked: bool) -> Result<PinState> {
        if let Identity::Browser { session, .. } = &caller.identity {
            let until = if unlocked { now() + access::UNLOCK_MS } else { 0 };
            self.shared.store.set_unlocked_until(session, until).await?;
        }
        self.pin_state(caller).await
    }
}

#[async_trait]
impl Pins for Engine {
    async fn pin_state(&self, caller: &Caller) -> Result<PinState> {
        let pin = self.shared.store.pin().await?;
        let unlocked_until = match &caller.identity {
            Identity::Browser { session, .. } => self.shared.store.unlocked_until(session).await?,
            Identity::Owner => None,
        };
        Ok(PinState {
            is_set: pin.is_some(),
            unlocked_until: unlocked_until.filter(|&until| until > now()),
            locked_out_until: pin.map(|pin| pin.locked_out_until).filter(|&until| until > now()),
        })
    }

    async fn set_pin(&self, caller: &Caller, pin: NewPin) -> Result<PinState> {
        let _turn = self.pin_turn.lock().await;
        self.guard_safeguards(caller).await?;
        access::check_new_pin(&pin.new_pin)?;
        let hash =
            tokio::task::spawn_blocking(move || Argon2::default().hash_password(pin.new_pin.as_bytes()));
        let hash = hash
            .await
            .context("Hashing the PIN failed")?
            .map_err(|error| anyhow!("Cannot hash the PIN: {error}"))?;
        self.shared.store.replace_pin(&hash.to_string()).await?;
        self.set_unlocked(caller, true).await
    }

    async fn unlock(&self, caller: &Caller, guess: String) -> Result<PinState> {
        self.check_pin(guess).await?;
        self.set_unlocked(caller, true).await
    }

    async fn lock(&self, caller: &Caller) -> Result<PinState> {
        self.set_unlocked(caller, false).await
    }
}
