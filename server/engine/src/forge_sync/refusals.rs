//! A token may lack the right to one part of a pull request, such as its checks. The other parts go on.

use anyhow::Result;
use forge::ForgeError;
use parking_lot::Mutex;

#[derive(Default)]
pub(super) struct Refusals(Mutex<Option<ForgeError>>);

impl Refusals {
    /// A refused request counts as an empty answer.
    pub fn note<T: Default>(&self, answer: Result<T, ForgeError>) -> Result<T> {
        match answer {
            Err(refusal @ ForgeError::Refused(_)) => {
                *self.0.lock() = Some(refusal);
                Ok(T::default())
            }
            other => Ok(other?),
        }
    }

    pub fn into_result(self) -> Result<()> {
        let warn = |refusal| {
            anyhow::anyhow!("A part of a pull request cannot be read, so check the token's rights. {refusal}")
        };
        self.0.into_inner().map(warn).map_or(Ok(()), Err)
    }
}
