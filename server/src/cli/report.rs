//! `sdlc report`, as Markdown that also reads well at a terminal.

use api::{Report, ReportedTask, WaitingOn};

pub(super) fn markdown(report: &Report) -> String {
    let mut lines = vec![format!("# {}\n", heading(report.since))];
    lines.extend(report.figures().map(|(name, value)| format!("- {name}: {value}")));
    let counts = &report.counts;
    lines.extend((counts.in_flight > 0).then(|| format!("- In flight: {}", counts.in_flight)));
    for (title, tasks, total) in [
        ("Stuck", &report.stuck, counts.stuck),
        ("Waiting", &report.waiting, counts.waiting),
        ("Merged", &report.merged, counts.merged),
        ("Not started", &report.not_started, counts.not_started),
    ] {
        if total > 0 {
            lines.push(format!("\n## {title}\n"));
            lines.extend(tasks.iter().map(line));
            lines.extend((total > tasks.len()).then(|| format!("- and {} more", total - tasks.len())));
        }
    }
    let to_review = report
        .waiting
        .iter()
        .filter(|task| task.waiting_on == Some(WaitingOn::Review) && !task.has_candidates);
    let ids = Vec::from_iter(to_review.map(|task| task.id.to_string()));
    if let Some(first) = ids.first() {
        lines.push(format!(
            "\nRead each, as with `sdlc show {first}`. Then: `sdlc review {} --approve`",
            ids.join(" ")
        ));
    }
    lines.join("\n")
}

fn heading(since: api::Timestamp) -> String {
    match jiff::Timestamp::from_millisecond(since).ok().filter(|_| since > 0) {
        Some(time) => {
            format!("Since {}", time.to_zoned_datetime(runner::time_zone()).strftime("%Y-%m-%d %H:%M %Z"))
        }
        None => "So far".to_owned(),
    }
}

fn line(task: &ReportedTask) -> String {
    let risk = task.risk.map(|risk| format!(" ({risk})")).unwrap_or_default();
    let remark = Some(task.remark())
        .filter(|remark| !remark.is_empty())
        .map(|remark| format!(": {}", escaped(&remark)));
    format!("- {} {}{risk}{}", task.id, escaped(&task.title), remark.unwrap_or_default())
}

/// Titles and causes may be an agent's words, which must not become links, images or HTML.
fn escaped(text: &str) -> String {
    let escape = |c: char| if r"\[]<`*".contains(c) { format!(r"\{c}") } else { c.to_string() };
    text.replace('\n', " ").chars().map(escape).collect()
}
