//! What the command line prints. All of it passes through [`plain`], so no agent's text can drive the terminal.

use std::collections::BTreeMap;
use std::io::Write;

use api::{EventKind, GateStatus, Run, text, *};
use serde_json::Value;

pub(super) fn plain(text: &str) -> String {
    strip_ansi_escapes::strip_str(text.replace('\t', "    "))
        .replace(|c: char| c.is_control() && c != '\n', "")
}

/// A reader that has gone away, as `head` does, is no error.
pub(super) fn line(text: &str) {
    writeln!(std::io::stdout(), "{}", plain(text).trim_end_matches('\n')).ok();
}

/// For a file's content, which must arrive as it is.
pub(super) fn verbatim(text: &str) {
    write!(std::io::stdout(), "{text}").ok();
}

pub(super) fn progress(text: &str) {
    writeln!(std::io::stderr(), "{}", plain(text)).ok();
}

/// JSON allows DEL and the C1 controls unescaped, and terminals act on those.
pub(super) fn json(value: &Value) {
    let escape = |c: char| if c.is_control() { format!("\\u{:04x}", u32::from(c)) } else { c.to_string() };
    writeln!(std::io::stdout(), "{}", value.to_string().chars().map(escape).collect::<String>()).ok();
}

pub(super) fn error(error: api::Error, as_json: bool) {
    if as_json {
        let mut value = serde_json::json!(error);
        value["ok"] = false.into();
        json(&value);
    } else {
        progress(&format!("sdlc: {error}"));
    }
}

pub(super) fn indented(text: &str) -> String {
    text.lines().map(|line| format!("  {line}")).collect::<Vec<_>>().join("\n")
}

pub(super) fn status(status: &Status) -> String {
    let Status { project, totals, next_action: next } = status;
    let states = totals.by_state.iter().filter(|(_, count)| **count > 0);
    let states: Vec<_> =
        states.map(|(state, count)| format!("{count} {}", state.label().to_lowercase())).collect();
    let or_none = |listed: String| if listed.is_empty() { "none".to_owned() } else { listed };
    let paused = if project.paused { ", paused" } else { "" };
    [
        format!("{} ({}), on {}", project.name, project.path, project.base_branch),
        format!("Tasks    {}", or_none(states.join(", "))),
        format!("Workers  {} of {}{paused}", totals.parallelism.active, totals.parallelism.effective),
        format!("Gates    {}", or_none(text::list(project.gates.iter().map(|gate| &gate.name)))),
        format!("Sandbox  {}", if project.sandboxed { "on" } else { "off: agents run as you" }),
        format!("Spend    {}\n", totals.spend.describe()),
        next_action(next),
    ]
    .join("\n")
}

pub(super) fn next_action(next: &NextAction) -> String {
    let mut lines = vec![format!("Next: {}", next.first.title), indented(&next.first.detail)];
    lines.extend(commands(&next.first).iter().map(|command| format!("  $ {command}")));
    let others = next.others.iter().filter(|step| step.kind != NextKind::Start);
    lines.extend(others.map(|step| format!("Also: {}", step_in_brief(step))));
    lines.join("\n")
}

pub(super) fn step_in_brief(step: &NextStep) -> String {
    commands(step).first().map_or_else(|| step.title.clone(), |command| format!("{} ({command})", step.title))
}

fn commands(step: &NextStep) -> Vec<String> {
    let id = step.task_id.map(|id| format!(" {id}")).unwrap_or_default();
    match (&step.setup, &step.action, step.kind) {
        (Some(SetupNeed::Agent { commands }), ..) => commands.clone(),
        (Some(SetupNeed::Checkout { command } | SetupNeed::Worker { command, .. }), ..) => {
            vec![command.clone()]
        }
        (Some(_), ..) | (.., NextKind::Setup | NextKind::Watch) => Vec::new(),
        (_, Some(action), _) => {
            let base = String::from_iter(
                action.base_branch.iter().map(|name| format!(" --base {}", text::shell_word(name))),
            );
            vec![format!("sdlc {}{id}{base}", action.action.as_str().replace('_', "-"))]
        }
        (.., NextKind::Start) => vec!["sdlc run \"YOUR GOAL\"".to_owned()],
        _ => vec![format!("sdlc show{id}")],
    }
}

pub(super) fn columns(board: &Columns) -> String {
    let mut lines = Vec::new();
    for column in &board.columns {
        lines.extend(
            column
                .tasks
                .iter()
                .map(|task| format!("{:<6} {:<24} {}", task.id, task.progress().label(), task.title)),
        );
        if column.total > column.tasks.len() {
            let rest = column.total - column.tasks.len();
            lines.push(format!("… and {rest} more in {}. Add words to search for.", column.state));
        }
    }
    if board.more {
        lines.push("1,000+ tasks match, and these are the newest.".to_owned());
    }
    if lines.is_empty() { "No tasks.".to_owned() } else { lines.join("\n") }
}

pub(super) fn task(detail: &TaskDetail) -> String {
    let (task, id) = (&detail.task, detail.task.id);
    let mut text = format!("{id}  {}\n{}\n", task.title, task.progress().label());
    let mut section = |heading: &str, lines: Vec<String>| {
        if !lines.is_empty() {
            text += &format!("\n{heading}\n{}\n", indented(&lines.join("\n")));
        }
    };
    let links = |links: &[TaskLink]| {
        links.iter().map(|t| format!("{:<6} {:<10} {}", t.id, t.state.label(), t.title)).collect()
    };
    section("Assumptions", task.assumptions.iter().map(ToString::to_string).collect());
    section(
        "Taken over",
        task.take_over.iter().flat_map(|it| &it.worktree).flat_map(taken_worktree).collect(),
    );
    section(
        "Objective",
        Vec::from_iter((task.spec.objective != task.title).then(|| task.spec.objective.clone())),
    );
    section("Acceptance criteria", task.spec.acceptance_criteria.clone());
    section("Attached", task.attachments.iter().map(|file| file.name().to_owned()).collect());
    section("Report", Vec::from_iter(task.report.clone()));
    let pull = task.pull_request.iter().flat_map(|pull| &pull.thread);
    section("On the forge", task.issue.iter().chain(pull).map(|thread| thread.url.clone()).collect());
    if let Some(api::PullRequest { checks, reviews, repairs, chain, .. }) = &task.pull_request {
        section("Checks", checks.iter().map(|check| format!("{}: {}", check.name, check.status)).collect());
        section(
            "Reviews",
            reviews.iter().map(|review| format!("{} {}", review.author, review.status.verb())).collect(),
        );
        section("Repairs", repairs.iter().map(ToString::to_string).collect());
        section("Steps with a pull request", chain.iter().map(ToString::to_string).collect());
    }
    section("Base branch", Vec::from_iter(task.base_branch.clone()));
    section(
        "Commit message",
        detail.commit_messages.iter().take(1).map(|(_, message)| message.clone()).collect(),
    );
    section("Prerequisites", links(&detail.prerequisites));
    section(
        "Stacked on",
        Vec::from_iter((!task.stacked_on.is_empty()).then(|| text::list(&task.stacked_on))),
    );
    section("Steps", links(&detail.steps));
    section("Needed by", links(&detail.dependents));
    section(
        &format!("Risk {}", text::or_unknown(task.risk, |risk| risk.to_string())),
        task.risk_reasons.clone(),
    );
    for run in
        task.finished_work().iter().filter_map(|work| detail.runs.iter().find(|run| run.id == work.run))
    {
        section(
            &format!("Summary of {}", run.id),
            Vec::from_iter(run.summary.clone().filter(|_| task.report.is_none())),
        );
        section(&format!("Proof of {}", run.id), run.proof.iter().flat_map(proof).collect());
        section("Second opinion", run.second_opinion.iter().flat_map(second_opinion).collect());
    }
    section("Runs", detail.runs.iter().map(run_in_brief).collect());
    let warnings =
        |run: &Run| Vec::from_iter(run.warnings.iter().map(|warning| format!("{}: {warning}", run.id)));
    section("Warnings", detail.runs.iter().flat_map(warnings).collect());
    let latest = detail.runs.iter().rfind(|run| !matches!(run.role, api::Role::Helper | api::Role::Reviewer));
    let checklist = latest.map(|run| &run.checklist).filter(|list| list.is_used);
    section("Checklist", checklist.iter().flat_map(|list| &list.items).map(ToString::to_string).collect());
    section(
        "History",
        detail.events.iter().filter(|e| e.kind != EventKind::Updated).map(|e| e.message.clone()).collect(),
    );
    if let Some(failure) = &task.failure {
        section(
            "Last failure",
            std::iter::once(failure.detail.clone()).chain(failure.evidence.clone()).collect(),
        );
    }
    for open in detail.escalations.iter().filter(|escalation| escalation.resolution.is_none()) {
        let is_shown =
            |text: &String| task.failure.as_ref().is_some_and(|it| it.evidence.as_ref() == Some(text));
        let asked = open.evidence.clone().filter(|text| !is_shown(text));
        let answers = open.dispositions.iter().map(|answer| format!("$ sdlc decide {} {answer}", open.id));
        section(&open.title, std::iter::once(open.detail.clone()).chain(asked).chain(answers).collect());
    }
    for work in task
        .finished_work()
        .iter()
        .filter(|work| task.progress().waits_for_review() && task.offers(&work.commit))
    {
        let (base, commit) = (work.base.short(), work.commit.short());
        let verdict =
            format!("$ sdlc review {id} --commit {commit} --approve    (or --changes TEXT, --reject TEXT)");
        section(
            &format!("To review {}", work.run),
            (!task.spec.is_report())
                .then(|| format!("$ git diff {base} {commit}"))
                .into_iter()
                .chain([verdict])
                .collect(),
        );
    }
    text
}

fn taken_worktree(worktree: &TakenWorktree) -> Vec<String> {
    let resume = worktree.resume_command.iter().map(|command| format!("$ {command}"));
    std::iter::once(worktree.path.clone()).chain(resume).chain(worktree.warnings.clone()).collect()
}

fn proof(proof: &api::Proof) -> Vec<String> {
    let named = proof.named_tests().map(|(heading, names)| format!("{heading}: {}", text::list(names)));
    std::iter::once(proof.summary.clone()).chain(named).collect()
}

fn second_opinion(opinion: &api::SecondOpinion) -> Vec<String> {
    let finding = |it: &api::Finding| format!("{}{it}", if it.is_serious { "Serious: " } else { "" });
    let details =
        opinion.criteria.iter().map(ToString::to_string).chain(opinion.findings.iter().map(finding));
    std::iter::once(opinion.summary.clone()).chain(details).collect()
}

fn run_in_brief(run: &Run) -> String {
    let gate = |it: &api::GateResult| {
        format!("{}: {}{}", it.gate, it.status, if it.flaky { " (flaky)" } else { "" })
    };
    let mut gates = Vec::from_iter(run.gates.iter().map(gate));
    let batch = run.merge_gates.iter().find_map(|result| result.gated_with_batch);
    gates.extend(batch.map(|last| format!("its merge was gated with its batch, at {last}")));
    let nameless = if run.role == api::Role::Person { "a person" } else { "no agent" };
    format!(
        "{:<7} {:<11} {}, time {}, cost {}  {}",
        run.id,
        run.status.label(),
        run.agent().or(run.person.clone()).as_deref().unwrap_or(nameless),
        text::or_unknown(run.duration_ms, text::duration),
        text::or_unknown(run.cost(), |cost| cost),
        gates.join(", ")
    )
}

pub(super) fn log(page: &LogPage) -> String {
    let entry = |entry: &LogEntry| match (&entry.tool, entry.kind) {
        (Some(tool), _) => format!("[{}] {}\n{}", tool.status, tool.title, indented(&entry.text)),
        (_, EntryKind::Note) => format!("[sdlc] {}", entry.text),
        _ => entry.text.trim_end_matches('\n').to_owned(),
    };
    page.entries.iter().map(entry).collect::<Vec<_>>().join("\n")
}

pub(super) fn comparison(compared: &Comparison) -> String {
    let row = |name: &str, [a, b, change]: [&str; 3]| format!("{name:<12} {a:<14} {b:<14} {change}");
    let mut lines = vec![row("", [&compared.a.id.to_string(), &compared.b.id.to_string(), "Change"])];
    lines.extend(
        compared.measures().map(|measure| row(measure.name, [&measure.a, &measure.b, &measure.change])),
    );
    let status = |status: Option<GateStatus>| status.map_or("not run", GateStatus::as_str);
    for gate in compared.all_gates() {
        lines.push(row(
            &gate.gate,
            [status(gate.a), status(gate.b), if gate.changed { "changed" } else { "" }],
        ));
    }
    for (run, states) in [(compared.a.id, &compared.trace.a), (compared.b.id, &compared.trace.b)] {
        lines.push(format!(
            "{run:<12} {}",
            states.iter().map(|state| state.label()).collect::<Vec<_>>().join(" > ")
        ));
    }
    lines.extend(
        compared
            .files
            .iter()
            .map(|file| format!("{:<12} {} (+{} -{})", "Differs", file.path, file.added, file.removed)),
    );
    lines.join("\n")
}

pub(super) fn imported(plan: &Imported, dry_run: bool) -> String {
    if plan.format == api::BY_ARCHITECT {
        let id = plan.parent_id;
        return match dry_run {
            true => format!("The Architect would plan \"{}\". Nothing was added.", plan.title),
            false => format!(
                "The Architect plans {id} from it. `sdlc show {id}` has the steps once they are ready."
            ),
        };
    }
    let mut waits = BTreeMap::<_, Vec<_>>::new();
    for edge in &plan.edges {
        waits.entry(edge.to).or_default().push(format!(
            "{}{}",
            edge.from,
            if edge.inferred { " (inferred)" } else { "" }
        ));
    }
    let line = |task: &ImportedTask| {
        let after =
            waits.get(&task.id).map(|tasks| format!("  after {}", text::list(tasks))).unwrap_or_default();
        let finished = if task.state.is_final() { "  (finished)" } else { "" };
        format!("{:<6} {:<8} {}{finished}{after}", task.id, task.source_id, task.title)
    };
    let mut lines: Vec<_> = plan.tasks.iter().map(line).collect();
    lines.extend(plan.warnings.iter().map(|warning| format!("Warning: {warning}")));
    let (steps, id) = (text::count(plan.tasks.len(), "step"), plan.parent_id);
    lines.push(plan.summary());
    lines.push(match (dry_run, plan.tasks.is_empty()) {
        (_, true) => format!("Nothing is new since {id}."),
        (true, _) => format!("This would add {steps}. Nothing was added."),
        (false, _) => format!("Added {steps} under {id}. Start them with `sdlc dispatch {id}`."),
    });
    lines.join("\n")
}

pub(super) fn diagnosis(diagnosis: &Diagnosis) -> String {
    let line = |Check { name, health, detail, remedy }: &Check| {
        let text = format!("{}\n{}", detail.trim_end(), remedy.as_deref().unwrap_or_default());
        format!("{health:<8} {name:<8} {}", text.trim_end().replace('\n', &format!("\n{:18}", "")))
    };
    diagnosis.checks.iter().map(line).collect::<Vec<_>>().join("\n")
}

pub(super) fn collected(Collected { freed_bytes, storage }: &Collected) -> String {
    format!("Freed {}. {}", text::size(*freed_bytes), storage.describe())
}

pub(super) fn workspaces(list: &WorkspaceList) -> String {
    let line = |entry: &WorkspaceEntry| {
        let marks = [(entry.is_default, " (default)"), (entry.is_protected, " (protected)")];
        let marks: String = marks.into_iter().filter_map(|(applies, mark)| applies.then_some(mark)).collect();
        format!("{:<20} {}{marks}", entry.id, entry.path)
    };
    match &list.workspaces[..] {
        [] => "No workspaces. Add one with `sdlc workspace add DIR`.".to_owned(),
        all => all.iter().map(line).collect::<Vec<_>>().join("\n"),
    }
}
