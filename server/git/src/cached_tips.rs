//! A cache for the few refs that every request reads. Git is asked about one only when its files have changed.

use std::collections::BTreeMap;
use std::fs;

use anyhow::Result;

use crate::Repo;
use crate::cache::RefFiles;
use crate::settings::version_of;
use crate::tip::Tip;

impl Repo {
    /// Like [`Self::tips`], but cached.
    pub async fn cached_tips(&self, names: &[&str]) -> Result<BTreeMap<String, Tip>> {
        let ref_files = self.ref_files(names);
        let mut tips = BTreeMap::new();
        let mut stale = Vec::new();
        for (&name, files) in names.iter().zip(&ref_files) {
            match self.cache.tips.lock().get(name).filter(|(known, _)| Some(known) == files.as_ref()) {
                Some((_, tip)) => tips.extend(tip.clone().map(|tip| (name.to_owned(), tip))),
                None => stale.push(name),
            }
        }
        if !stale.is_empty() {
            tips.extend(self.tips(&stale).await?);
            for ((&name, before), after) in names.iter().zip(ref_files).zip(self.ref_files(names)) {
                if let Some(files) = before.filter(|before| Some(before) == after.as_ref()) {
                    self.cache.tips.lock().insert(name.to_owned(), (files, tips.get(name).cloned()));
                }
            }
        }
        Ok(tips)
    }

    /// `None` for a ref whose changes its files do not show: a symbolic ref, or any ref in a reftable repository.
    fn ref_files(&self, names: &[&str]) -> Vec<Option<RefFiles>> {
        let read = |name: &str| fs::read(self.git_dir.join(name)).ok();
        let shared = RefFiles {
            loose: None,
            packed: version_of(&self.git_dir.join("packed-refs")),
            heads: self.attached_heads(),
        };
        let has_reftable = self.git_dir.join("reftable").exists();
        let files = |name: &&str| {
            let loose = read(name);
            let is_untrackable = has_reftable || loose.as_ref().is_some_and(|it| it.starts_with(b"ref:"));
            (!is_untrackable).then(|| RefFiles { loose, ..shared.clone() })
        };
        names.iter().map(files).collect()
    }

    fn attached_heads(&self) -> Vec<(std::path::PathBuf, String)> {
        let heads = self
            .git_dirs()
            .filter_map(|dir| fs::read_to_string(dir.join("HEAD")).ok().map(|head| (dir, head)));
        heads.filter(|(_, head)| head.starts_with("ref:")).collect()
    }

    /// A check that starts no process. It may give a false positive, but never a false negative.
    pub(crate) fn may_have_task_branch_checked_out(&self) -> bool {
        let is_ours = |(_, head): &(_, String)| head.contains("sdlc/task/");
        self.git_dir.join("reftable").exists()
            || self.attached_heads().iter().any(is_ours)
            || self.has_any_operation()
    }
}
