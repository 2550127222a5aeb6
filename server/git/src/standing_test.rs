//! What is asked of a git that stays must come out as it would from a new one.

use std::fs;

use api::CommitId;
use tempfile::TempDir;

use crate::Repo;
use crate::refs::Update;

const TEXT: &str = "one\nend 0\ntwo\n";

/// Its path needs git's quoting.
async fn repository() -> (TempDir, Repo, CommitId) {
    let dir = tempfile::Builder::new().prefix("a \"b\"\\ é").tempdir().unwrap();
    Repo::init_with_commit(dir.path(), &[]).await.unwrap();
    let repo = Repo::discover(dir.path()).await.unwrap().unwrap();
    let first = repo.resolve("main").await.unwrap().unwrap();
    (dir, repo, first)
}

async fn git(repo: &Repo, args: &[&str]) -> String {
    repo.git().args(args).text().await.unwrap()
}

async fn commit_file(repo: &Repo, parent: &CommitId, path: &str) -> CommitId {
    let file = repo.root.join(path);
    fs::create_dir_all(file.parent().unwrap()).unwrap();
    fs::write(file, TEXT).unwrap();
    git(repo, &["update-index", "--add", "--", path]).await;
    repo.commit(&git(repo, &["write-tree"]).await, &[parent], "Add").await.unwrap()
}

#[tokio::test]
async fn a_commit_has_the_id_that_commit_tree_gives_it() {
    let (_dir, repo, first) = repository().await;
    let (tree, message) = (repo.tree(&first).await.unwrap(), "Résumé\n\n# Kept\r\nauthor nobody");
    for name in ["Ada", "Zoë O'Neil", "\"Ada <A>\nL\", "] {
        let author = (name.to_owned(), "<ada@example.com>".to_owned());

        let ours = repo.write_commit(&tree, &[&first, &first], [Some(&author), None], message).await.unwrap();

        let date = git(&repo, &["rev-list", "-1", "--no-commit-header", "--format=%aI", &ours]).await;
        let theirs = repo.git().env("GIT_AUTHOR_NAME", name).env("GIT_AUTHOR_EMAIL", &author.1);
        let theirs = theirs.env("GIT_AUTHOR_DATE", &date).env("GIT_COMMITTER_DATE", &date);
        let theirs = theirs.args(["commit-tree", &tree, "-p", &first, "-p", &first]);
        assert_eq!(*ours, theirs.input(format!("{message}\n")).text().await.unwrap(), "{name}");
    }
}

#[tokio::test]
async fn each_list_of_changes_is_whole_whatever_the_names_and_after_the_objects_were_packed() {
    let (_dir, repo, first) = repository().await;
    let paths = async |from, to| {
        Vec::from_iter(repo.changes(from, to).await.unwrap().into_iter().map(|change| change.path))
    };
    let second = commit_file(&repo, &first, "a/end 0\n").await;
    let third = commit_file(&repo, &second, "b").await;
    assert_eq!(paths(&first, &third).await, ["a/end 0\n", "b"]);

    repo.update_refs("test", &[Update::Set("refs/heads/main", &third)]).await.unwrap();
    git(&repo, &["gc", "--quiet", "--prune=now"]).await;

    assert_eq!(paths(&second, &third).await, ["b"]);
    assert_eq!(paths(&third, &first).await, ["a/end 0\n", "b"]);
    assert!(paths(&third, &third).await.is_empty());
    assert_eq!(paths(&first, &second).await, ["a/end 0\n"]);
}

#[tokio::test]
async fn a_line_that_looks_like_the_end_of_an_answer_is_part_of_its_file() {
    let (_dir, repo, first) = repository().await;
    let second = commit_file(&repo, &first, "a").await;
    let third = commit_file(&repo, &second, "b").await;

    for (from, files) in [(&first, 2), (&third, 0), (&second, 1)] {
        let changed = repo.changed_files(from, &third).await.unwrap();
        let lines = changed.iter().flat_map(|file| &file.lines).map(|line| format!("{}\n", line.text));
        assert_eq!(String::from_iter(lines), TEXT.repeat(files));
    }
}

#[tokio::test]
async fn the_rest_of_an_answer_that_was_cut_short_is_not_taken_for_the_next() {
    let (_dir, repo, first) = repository().await;
    let ask = async |max_bytes| {
        let git = repo.git().args(["cat-file", "--batch-check=%(objecttype)"]);
        repo.cache.standing.ask_for_head(git, &format!("{first}\n"), "\n", max_bytes).await.unwrap()
    };

    assert_eq!(ask(3).await, ("com".to_owned(), true));
    assert_eq!(ask(100).await, ("commit".to_owned(), false));
}

#[tokio::test]
async fn a_commit_that_is_missing_or_not_named_by_its_id_is_an_error_and_not_an_empty_change() {
    let (_dir, repo, first) = repository().await;
    let second = commit_file(&repo, &first, "a").await;
    let (missing, name) = (CommitId("1".repeat(first.len())), CommitId("main".to_owned()));

    for (from, to) in [(&missing, &second), (&first, &missing), (&name, &second), (&first, &name)] {
        assert!(repo.changes(from, to).await.is_err(), "{from} to {to}");
    }
    assert_eq!(repo.changes(&first, &second).await.unwrap().len(), 1);
}

#[tokio::test]
async fn an_update_sees_what_the_user_did_since_the_last_and_one_that_fails_gives_gits_reason() {
    let (_dir, repo, first) = repository().await;
    let (name, second) = ("refs/heads/topic", commit_file(&repo, &first, "a").await);
    repo.update_refs("test", &[Update::Create(name, &first)]).await.unwrap();
    git(&repo, &["update-ref", name, &second]).await;
    git(&repo, &["pack-refs", "--all"]).await;

    let refused = repo.update_refs("test", &[Update::DeleteAt(name, &first)]).await.unwrap_err();

    assert!(refused.to_string().contains(&format!("is at {second} but expected {first}")), "{refused}");
    repo.update_refs("test", &[Update::Swap { name, from: &second, to: &first }]).await.unwrap();
    assert_eq!(repo.resolve(name).await.unwrap(), Some(first));
}

#[tokio::test]
async fn an_edit_to_the_users_settings_is_seen_at_once() {
    let (_dir, repo, _) = repository().await;
    for folder in ["one", "two"] {
        git(&repo, &["config", "core.hooksPath", folder]).await;
        assert_eq!(repo.settings().await.unwrap().get("core.hookspath"), Some(folder));
    }
}

#[tokio::test]
async fn a_message_is_read_back_as_it_was_written_whichever_encoding_the_user_commits_in() {
    let (_dir, repo, first) = repository().await;
    git(&repo, &["config", "i18n.commitEncoding", "ISO-8859-1"]).await;

    let commit = repo.commit(&repo.tree(&first).await.unwrap(), &[&first], "Résumé").await.unwrap();

    assert_eq!(repo.message(&commit).await.unwrap(), "Résumé");
}

#[tokio::test]
async fn a_worktree_of_a_bare_repository_has_its_own_attributes() {
    let (dir, repo, _) = repository().await;
    git(&repo, &["clone", "--quiet", "--bare", ".", "bare"]).await;
    git(&repo, &["-C", "bare", "worktree", "add", "--quiet", "../linked", "main"]).await;
    let linked = Repo::discover(&dir.path().join("linked")).await.unwrap().unwrap();
    fs::write(linked.root.join(".gitattributes"), "*.lock -diff\n").unwrap();
    let first = linked.resolve("main").await.unwrap().unwrap();

    let changes = linked.changes(&first, &commit_file(&linked, &first, "a.lock").await).await.unwrap();

    assert!(changes[0].binary);
}
