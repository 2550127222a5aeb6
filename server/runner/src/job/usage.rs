//! The tokens and the cost of a run.

use api::Run;
use api::config::Config;
use serde::{Deserialize, Serialize};

/// What the agent reported. Not every agent reports all of it.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Usage {
    pub tokens: Option<Tokens>,
    pub cost_usd: Option<f64>,
    pub context_tokens: u64,
    /// The agent runs on a subscription, so the cost is a list price and is not billed.
    #[serde(default)]
    pub is_list_price: bool,
    /// When the usage limit that it has reached ends.
    #[serde(default)]
    pub resets_at: Option<api::Timestamp>,
}

impl Usage {
    pub fn add(&mut self, more: Tokens) {
        let sum = self.tokens.get_or_insert_default();
        *sum = Tokens {
            input: sum.input + more.input,
            output: sum.output + more.output,
            total: sum.total + more.total,
        };
    }

    /// Records the usage in `run`. The cost is the one that the agent reported, or else is computed from
    /// `pricing`.
    pub fn charge(&self, run: &mut Run, config: &Config) {
        let price = run.model.as_ref().and_then(|model| config.pricing.get(model));
        let priced = self
            .tokens
            .zip(price)
            .map(|(tokens, price)| domain::limits::cost_usd(price, tokens.input, tokens.output));
        run.tokens = self.tokens.map(|tokens| tokens.total).or(run.tokens);
        run.cost_usd = self.cost_usd.or(priced).or(run.cost_usd);
        run.is_list_price |= self.is_list_price;
    }
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Tokens {
    pub input: u64,
    pub output: u64,
    pub total: u64,
}

impl Tokens {
    pub fn beyond(self, earlier: Self) -> Self {
        Self {
            input: self.input.saturating_sub(earlier.input),
            output: self.output.saturating_sub(earlier.output),
            total: self.total.saturating_sub(earlier.total),
        }
    }
}
