//! The few refs that every request looks at. Git is asked about one only when the files behind it have changed.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::MetadataExt;

use anyhow::Result;

use super::Repo;
use super::refs::Tip;
use crate::locked;

/// Equal traces mean that git would give the same answer. They are never parsed.
#[derive(Clone, PartialEq)]
pub(super) struct Trace {
    loose: Option<Vec<u8>>,
    packed: Option<(u64, i64, i64)>,

    heads: Vec<(std::path::PathBuf, String)>,
}

pub(super) type Watched = BTreeMap<String, (Trace, Option<Tip>)>;

impl Repo {
    /// Like [`Self::tips`].
    pub async fn watched_tips(&self, names: &[&str]) -> Result<BTreeMap<String, Tip>> {
        let traces = self.traces(names);
        let mut tips = BTreeMap::new();
        let mut stale = Vec::new();
        for (&name, trace) in names.iter().zip(&traces) {
            match locked(&self.watched).get(name).filter(|(known, _)| Some(known) == trace.as_ref()) {
                Some((_, tip)) => tips.extend(tip.clone().map(|tip| (name.to_owned(), tip))),
                None => stale.push(name),
            }
        }
        if !stale.is_empty() {
            tips.extend(self.tips(&stale).await?);
            for ((&name, before), after) in names.iter().zip(traces).zip(self.traces(names)) {
                if let Some(trace) = before.filter(|before| Some(before) == after.as_ref()) {
                    locked(&self.watched).insert(name.to_owned(), (trace, tips.get(name).cloned()));
                }
            }
        }
        Ok(tips)
    }

    /// A symbolic ref has none, and neither has any ref of a repository that keeps them in reftables.
    fn traces(&self, names: &[&str]) -> Vec<Option<Trace>> {
        let read = |name: &str| fs::read(self.git_dir.join(name)).ok();
        let packed = fs::metadata(self.git_dir.join("packed-refs")).ok();
        let shared = Trace {
            loose: None,
            packed: packed.map(|file| (file.ino(), file.ctime(), file.ctime_nsec())),

            heads: self.attached_heads(),
        };
        let has_tables = self.git_dir.join("reftable").exists();
        let trace = |name: &&str| {
            let loose = read(name);
            let is_opaque = has_tables || loose.as_ref().is_some_and(|it| it.starts_with(b"ref:"));
            (!is_opaque).then(|| Trace { loose, ..shared.clone() })
        };
        names.iter().map(trace).collect()
    }

    fn attached_heads(&self) -> Vec<(std::path::PathBuf, String)> {
        let linked = fs::read_dir(self.git_dir.join("worktrees")).into_iter().flatten().flatten();
        let dirs = linked.map(|entry| entry.path()).chain([self.git_dir.clone()]);
        let heads = dirs.filter_map(|dir| fs::read_to_string(dir.join("HEAD")).ok().map(|head| (dir, head)));
        heads.filter(|(_, head)| head.starts_with("ref:")).collect()
    }

    /// False is certain. True needs asking git.
    pub(super) fn may_have_task_branch_checked_out(&self) -> bool {
        let is_ours = |(_, head): &(_, String)| head.contains("sdlc/task/");
        self.git_dir.join("reftable").exists() || self.attached_heads().iter().any(is_ours)
    }
}
