//! The form for `.sdlc/config.yml`.

use crate::widgets::warning_lines;
use api::config::{AutoAccept, BUILT_IN_AGENTS};
use api::{ConfigChanges, ErrorCode, text};
use leptos::ev::SubmitEvent;
use leptos::prelude::*;

use super::field::{Field, FormState, options};
use super::form::Form;
use super::lists::{Agents, Gates};
use super::notifications::AwayNotifications;
use super::sandbox::sandbox_effect;
use super::section::Section;
use super::unsaved::Unsaved;
use crate::boxed::view;
use crate::control_flow::when;
use crate::load::Loaded;
use crate::navigation::Navigation;
use crate::server_fns::{self, Settings};
use crate::snapshot::Snapshot;
use crate::widgets::{Button, Command, CommandError};

#[component]
pub(super) fn ConfigForm(loaded: Loaded<Settings>, file: Memo<Settings>) -> impl IntoView {
    let (snapshot, nav, command) = (Snapshot::current(), Navigation::current(), Command::new());
    let saved = Memo::new(move |_| Form::of(&file.read().config));
    let (unsaved, problems) = (Unsaved::over(saved), RwSignal::new(file.get_untracked().validation));
    let form = unsaved.form;
    provide_context(FormState { form, problems });
    Effect::new(move || {
        if let Some(error) = command.error.get() {
            problems.set(error.validation);
        }
    });

    let changes = Memo::new(move |_| form.read().changes(&saved.read()));
    let is_unchanged = Signal::derive(move || changes.read().is_empty());
    let save = move |event: SubmitEvent| {
        event.prevent_default();
        problems.set(form.read().naming_problems());
        if problems.read().is_empty() {
            let request = ConfigChanges { changes: changes.get(), version: file.get().version };
            unsaved.save(command, server_fns::save_config(nav.workspace(), request), move |file| {
                loaded.value.set(Some(file));
                snapshot.show_toast("Saved. It applies to the next run.".to_owned());
            });
        }
    };
    let discard = move || {
        unsaved.discard();
        problems.set(file.get().validation);
        command.error.set(None);
    };
    let is_outdated =
        move || command.error.read().as_ref().is_some_and(|error| error.code == ErrorCode::ConfigChanged);
    let reload = move || {
        command.error.set(None);
        loaded.reload();
    };
    let summary = move || match changes.read().len() {
        0 => "No unsaved changes".to_owned(),
        count => text::count(count, "unsaved change"),
    };
    view! {
        <form class="stack" on:submit=save aria-label="Config">
            <AgentSections />
            <CheckSections />
            <HistorySections />
            <LimitSections />
            <AwayNotifications file />
            {when(move || unsaved.lost(), warning_lines)}
            <div class="card actions save-bar" class:unsaved=move || !is_unchanged.get()>
                <p class="muted origin">{summary}</p>
                <Button command disabled=is_unchanged on_press=discard>"Discard"</Button>
                <Button command primary=true disabled=is_unchanged>"Save"</Button>
                <CommandError command />
                <Show when=is_outdated><Button command on_press=reload>"Load the file again"</Button></Show>
            </div>
        </form>
    }
}

#[component]
fn AgentSections() -> impl IntoView {
    let FormState { form, .. } = expect_context();
    let opinions = options([
        ("off", "No change"),
        ("waiting", "Changes that need a person"),
        ("always", "Every change"),
    ]);
    let profiles = Signal::derive(move || {
        let form = form.read();
        let named = form.agents.iter().map(|row| row.text("name")).chain(BUILT_IN_AGENTS);
        let in_use = ["tiers.cheap", "tiers.base", "tiers.elevated", "workflow.default", "workflow.reviewer"]
            .map(|tier| form.texts[tier].as_str());
        let mut names = std::collections::BTreeSet::new();
        names.extend(named.chain(in_use).chain([""]));
        options(names.into_iter().map(|name| (name, if name.is_empty() { "Automatic" } else { name })))
    });
    let pins = Signal::derive(move || {
        options([("", "None")]).into_iter().chain(profiles.get().into_iter().skip(1)).collect()
    });
    view! {
        <Section title="Agents"
            about="The presets need no profile. Add one to set a model or to run another program.">
            <Agents />
        </Section>
        <Section title="Tiers"
            about="Work declared R1 starts on cheap, R4 on elevated, and the rest on base. Each repair goes one up.">
            <div class="fields">
                <Field label="Cheap" key="tiers.cheap" options=profiles />
                <Field label="Base" key="tiers.base" options=profiles />
                <Field label="Elevated" key="tiers.elevated" options=profiles />
                <Field label="In place of all three" key="workflow.default" options=pins />
            </div>
        </Section>
        <Section title="Second opinion"
            about="Another agent reads the change. It can send it back once or hold it for you, and never approves.">
            <div class="fields halves">
                <Field label="Asked for" key="review.secondOpinion" options=opinions />
                <Field label="Given by" key="workflow.reviewer" options=profiles />
            </div>
        </Section>
        <Section title="What every prompt carries" about="A reviewer's comment that is kept as a rule is added here.">
            <div class="fields halves">
                <Field label="Standing rules, one on each line" key="rules" lines=true hint="Never log a token" />
                <Field label="Files of instructions" key="instructions" lines=true hint="docs/conventions.md" />
            </div>
        </Section>
    }
}

#[component]
fn CheckSections() -> impl IntoView {
    let levels = options(AutoAccept::ALL.iter().map(|level| (level.as_str(), level.label())));
    let checks = options([("true", "Run setup and the gates on the base"), ("false", "Check nothing")]);
    let proof =
        options([("true", "Check the old and the new tests"), ("false", "Off: source changes are R2")]);
    let verdict_sources = options([("true", "Browser and command line"), ("false", "Command line only")]);
    view! {
        <Section title="Gates"
            about="They run in order in a clean checkout, and all must pass before a change merges.">
            <Gates />
            <div class="fields halves">
                <Field label="Setup commands, one on each line" key="setup" lines=true hint="npm ci" />
                <Field label="Files to copy in, one on each line" key="copyFiles" lines=true hint=".env*" />
                <Field label="Formatters, one on each line" key="format" lines=true hint="cargo fmt" />
                <Field label="Before the first agent starts" key="execution.checkBase" options=checks />
            </div>
        </Section>
        <Section title="Preview" about="Review runs this on a change, with its services, and shows the app beside the diff.">
            <div class="fields halves">
                <Field label="What serves the app" key="preview.command" hint="npm run dev -- --port $SDLC_PORT" />
                <Field label="Stops when idle for (s)" key="preview.idleSeconds" hint="600" />
            </div>
        </Section>
        <Section title="Review"
            about="R4 changes, and changes that no gate checked, always wait for a review.">
            <div class="fields halves">
                <Field label="Merges without a review" key="review.autoAcceptUpTo" options=levels />
                <Field label="Verdicts come from" key="review.inBrowser" options=verdict_sources />
                <Field label="Proof" key="review.proof" options=proof />
            </div>
        </Section>
    }
}

#[component]
fn HistorySections() -> impl IntoView {
    let styles = options([("squash", "One commit"), ("merge", "A commit and a merge")]);
    let tags = options([("false", "A ref that is no tag"), ("true", "A tag, which git describe sees")]);
    let hook = options([("false", "Nothing"), ("true", "The commit-msg hook")]);
    let chain = options([("false", "One pull request"), ("true", "One for each step")]);
    view! {
        <Section title="History" about="Commits are by your git identity, and are signed if your git signs.">
            <div class="fields halves">
                <Field label="Each task becomes" key="history.style" options=styles />
                <Field label="It is marked with" key="history.tags" options=tags />
                <Field label="Its message is checked by" key="history.checkMessage" options=hook />
            </div>
        </Section>
        <Section title="Pull requests" about="A failed check or a request for changes goes to an agent, and its repair is pushed.">
            <div class="fields halves">
                <Field label="A plan goes up as" key="pullRequests.chain" options=chain />
                <Field label="Repairs before you are asked" key="pullRequests.maxRepairs" hint="3" />
            </div>
        </Section>
    }
}

#[component]
fn LimitSections() -> impl IntoView {
    let project = Snapshot::current().project;
    let in_force = move || {
        let is_on = project.read().sandboxed;
        format!("The sandbox is {}. {}.", if is_on { "on" } else { "off" }, sandbox_effect(is_on))
    };
    let modes = options([("auto", "On where it works"), ("require", "Required"), ("off", "Off")]);
    let reuse = options([("true", "Reuse, with their caches"), ("false", "A new one each time")]);
    let permissions =
        options([("auto", "Ask unless harmless"), ("ask", "Always ask"), ("allow", "Allow everything")]);
    view! {
        <Section title="Execution"
            about="Worktrees are kept between tasks for their dependency and build caches.">
            <div class="fields">
                <Field label="Agents at once" key="execution.maxParallelWorkers" hint="auto" />
                <Field label="Gate runs at once" key="execution.maxParallelGates" hint="auto" />
                <Field label="Attempts per task" key="execution.maxAttempts" hint="3" />
                <Field label="Run time limit (s)" key="execution.runTimeoutSeconds" hint="3600" />
                <Field label="Waiting changes to build on" key="execution.workAhead" hint="100" />
                <Field label="Wait for an answer (s)" key="execution.waitForPersonSeconds" hint="900" />
                <Field label="Worktrees" key="execution.reuseWorktrees" options=reuse />
                <Field label="Days to keep an idle one" key="execution.worktreeRetentionDays" hint="7" />
            </div>
        </Section>
        <Section title="Sandbox and permissions"
            about="The sandbox is bubblewrap, Landlock or Seatbelt. Within it, every request counts as harmless.">
            <p role="status">{in_force}</p>
            <div class="fields halves">
                <Field label="Sandbox" key="execution.sandbox" options=modes />
                <Field label="Permission requests" key="execution.permissions" options=permissions />
                <Field label="More paths that it may write" key="execution.sandboxWritable" lines=true
                    hint="~/.ccache/" />
                <Field label="Hidden paths that it may read" key="execution.sandboxReadable" lines=true
                    hint="~/.aws" />
                <Field label="Always allowed" key="execution.alwaysAllow" lines=true hint="make docs" />
                <Field label="Variables for gates" key="execution.passEnv" lines=true hint="DATABASE_URL" />
            </div>
        </Section>
        <Section title="Budget"
            about="Checked before a launch and during a run, against the usage that is known.">
            <div class="fields">
                <Field label="Dollars per task" key="budget.taskUsd" hint="No limit" />
                <Field label="Dollars per 24 hours" key="budget.dailyUsd" hint="No limit" />
                <Field label="Tokens per task" key="budget.taskTokens" hint="No limit" />
            </div>
        </Section>
    }
}
