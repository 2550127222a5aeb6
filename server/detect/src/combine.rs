//! Joins the proposals of a repository's projects into one setup and one list of gates.

use std::collections::BTreeSet;

use crate::detected::{Detected, DetectedGate};
use crate::gate_paths;
use crate::paths::{file_name, join};
use crate::project::Project;
use crate::proposal::{GateKind, Proposal};
use crate::shell::quote;

/// `found` has each proposal with its folder.
pub(crate) fn combine(root: &Project, found: Vec<(&str, Proposal)>, warnings: Vec<String>) -> Detected {
    let several = found.iter().filter(|(_, proposal)| !proposal.gates.is_empty()).count() > 1;
    let projects = projects(&found);
    let mut detected = Detected::default();
    warnings.into_iter().for_each(|warning| add_once(&mut detected.warnings, warning));
    let mut gates = Vec::new();
    for (folder, mut proposal) in found {
        add_once(&mut detected.toolchains, proposal.toolchain);
        let in_folder = |command| match folder {
            "" => command,
            _ => format!("cd {} && {command}", quote(folder)),
        };
        detected.setup.extend(proposal.setup.into_iter().map(in_folder));
        for service in proposal.services {
            match detected.services.iter().find(|other| other.name == service.name) {
                None => detected.services.push(service),
                Some(other) if *other == service => {}
                Some(_) => detected.warnings.push(format!(
                    "Two projects want different users or databases in the service {}. Check its `env`.",
                    service.name
                )),
            }
        }

        let owner =
            if folder.is_empty() { proposal.toolchain.replace('.', "dot") } else { folder.to_owned() };
        proposal.gates.sort_by_key(|gate| gate.kind);
        for gate in &proposal.gates {
            let has_peers = proposal.gates.iter().filter(|other| other.kind == gate.kind).count() > 1;
            let detail = gate.member.as_deref().map(file_name).or(gate.tool.filter(|_| has_peers));
            let owner = Some(owner.as_str()).filter(|_| several && gate.member.is_none());
            let name: Vec<String> =
                [Some(gate.kind.into()), owner, detail].into_iter().flatten().map(slug).collect();
            let checked = join(folder, gate.member.as_deref().unwrap_or_default());
            gates.push((
                gate.kind,
                DetectedGate {
                    name: name.join("-"),
                    command: in_folder(gate.command.clone()),
                    paths: gate_paths::globs(root, &projects, &checked, gate.kind),
                    is_test: matches!(gate.kind, GateKind::Test | GateKind::BuildForTests),
                    formatter: gate.formatter.clone().map(in_folder),
                },
            ));
        }
    }

    // Builds that tests need come first, since one project may embed or serve another's output.
    gates.sort_by_key(|(kind, _)| *kind != GateKind::BuildForTests);
    for (_, mut gate) in gates {
        let plain = gate.name.clone();
        let mut number = 1;
        while detected.gates.iter().any(|other| other.name == gate.name) {
            number += 1;
            gate.name = format!("{plain}-{number}");
        }
        gate.formatter.iter().for_each(|formatter| add_once(&mut detected.format, formatter.clone()));
        detected.gates.push(gate);
    }
    detected
}

/// The folders of all projects and workspace members. The root counts only if it has tests and no members.
fn projects(found: &[(&str, Proposal)]) -> BTreeSet<String> {
    let members = found
        .iter()
        .flat_map(|(folder, proposal)| proposal.members.iter().map(|member| join(folder, member)));
    let own = found.iter().filter(|(folder, proposal)| {
        !folder.is_empty() || (proposal.members.is_empty() && proposal.has_tests())
    });
    own.map(|(folder, _)| (*folder).to_owned()).chain(members).collect()
}

fn add_once<T: PartialEq>(list: &mut Vec<T>, item: T) {
    if !list.contains(&item) {
        list.push(item);
    }
}

fn slug(text: &str) -> String {
    let words: Vec<&str> =
        text.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect();
    if words.is_empty() { "project".to_owned() } else { words.join("-").to_ascii_lowercase() }
}
