//! The result of trying something out, which is shown only while it is true of what is typed.

use leptos::prelude::*;

use super::command::Command;
use crate::control_flow::Data;
use crate::server_fns::ApiResult;

pub(crate) struct Trial<Input: Data, Outcome: Data> {
    input: Memo<Input>,
    last: RwSignal<Option<(Input, Outcome)>>,
}

impl<Input: Data, Outcome: Data> Clone for Trial<Input, Outcome> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<Input: Data, Outcome: Data> Copy for Trial<Input, Outcome> {}

impl<Input: Data, Outcome: Data> Trial<Input, Outcome> {
    /// A refusal that `command` shows goes with the input too.
    pub fn of(command: Command, input: impl Fn() -> Input + Send + Sync + 'static) -> Self {
        let input = Memo::new(move |_| input());
        Effect::watch(move || input.with(|_| ()), move |(), _, _| command.error.set(None), false);
        Self { input, last: RwSignal::new(None) }
    }

    pub fn run<F>(self, command: Command, request: impl FnOnce(Input) -> F)
    where
        F: Future<Output = ApiResult<Outcome>> + 'static,
    {
        let input = self.input.get_untracked();
        self.last.set(None);
        command.send(request(input.clone()), move |outcome| self.last.set(Some((input, outcome))));
    }

    pub fn outcome(self) -> Option<Outcome> {
        let last = self.last.read();
        last.as_ref().filter(|(tried, _)| *tried == *self.input.read()).map(|(_, outcome)| outcome.clone())
    }
}
