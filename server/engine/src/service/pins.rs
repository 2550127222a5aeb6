//! The PIN, which makes a browser a reviewer and guards protected workspaces.

use anyhow::{Context, anyhow};
use api::services::{Caller, Identity, Pins};
use api::{Error, ErrorCode, NewPin, PinState, Result};
use argon2::password_hash::phc::PasswordHash;
use argon2::{Argon2, PasswordHasher, PasswordVerifier};
use async_trait::async_trait;
use domain::access;
use runner::now;

use crate::store::Store;

pub(crate) struct PinService {
    store: Store,
    /// Guesses are checked one at a time, so that parallel ones are all counted.
    guess_lock: tokio::sync::Mutex<()>,
}

impl PinService {
    pub fn new(store: Store) -> Self {
        Self { store, guess_lock: Default::default() }
    }

    pub(super) async fn guard_safeguards(&self, caller: &Caller) -> Result<()> {
        access::may_change_safeguards(caller, self.store.pin().await?.is_some())
    }

    /// A workspace's config runs commands, so adding one needs what changing a gate does, or else the PIN itself.
    pub(super) async fn guard_new_workspace(&self, caller: &Caller) -> Result<()> {
        if !access::is_locked(caller) || self.store.pin().await?.is_none() {
            return Ok(());
        }
        let refusal = || {
            ErrorCode::Forbidden.because("Adding a workspace needs a reviewer. Unlock with the PIN first.")
        };
        self.check_pin(caller.pin.clone().ok_or_else(refusal)?).await
    }

    /// Protecting a workspace needs the PIN. While there is none, this returns the one to set.
    pub(super) async fn require_or_take_first(&self, caller: &Caller) -> Result<Option<NewPin>> {
        match (self.store.pin().await?, caller.pin.clone()) {
            (Some(_), _) => self.require_pin(caller).await.map(|()| None),
            (None, Some(new_pin)) => access::check_new_pin(&new_pin).map(|()| Some(NewPin { new_pin })),
            (None, None) => Err(ErrorCode::PinRequired
                .because("Protection needs a PIN. Set one, or send one with this request.")),
        }
    }

    pub(super) async fn require_pin(&self, caller: &Caller) -> Result<()> {
        match access::pin_to_check(caller)? {
            Some(guess) => self.check_pin(guess.to_owned()).await,
            None => Ok(()),
        }
    }

    async fn check_pin(&self, guess: String) -> Result<()> {
        let _guard = self.guess_lock.lock().await;
        let store = &self.store;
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
            self.store.set_unlocked_until(session, until).await?;
        }
        self.pin_state(caller).await
    }
}

#[async_trait]
impl Pins for PinService {
    async fn pin_state(&self, caller: &Caller) -> Result<PinState> {
        let pin = self.store.pin().await?;
        let unlocked_until = match &caller.identity {
            Identity::Browser { session, .. } => self.store.unlocked_until(session).await?,
            Identity::Owner => None,
        };
        Ok(PinState {
            is_set: pin.is_some(),
            unlocked_until: unlocked_until.filter(|&until| until > now()),
            locked_out_until: pin.map(|pin| pin.locked_out_until).filter(|&until| until > now()),
        })
    }

    async fn set_pin(&self, caller: &Caller, pin: NewPin) -> Result<PinState> {
        let _guard = self.guess_lock.lock().await;
        self.guard_safeguards(caller).await?;
        access::check_new_pin(&pin.new_pin)?;
        let hash =
            tokio::task::spawn_blocking(move || Argon2::default().hash_password(pin.new_pin.as_bytes()));
        let hash = hash
            .await
            .context("Hashing the PIN failed")?
            .map_err(|error| anyhow!("Cannot hash the PIN: {error}"))?;
        self.store.replace_pin(&hash.to_string()).await?;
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
