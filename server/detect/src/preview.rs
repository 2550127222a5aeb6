//! Proposes the command that serves a project's app on `$SDLC_PORT`.

use crate::project::Project;
use crate::toolchains::node;
use crate::tree::Tree;
use crate::{shell, wanted};

/// For the project at the root, or else for the first one in a subfolder that has an app.
pub fn preview_command(tree: &Tree) -> Option<String> {
    std::iter::once("").chain(wanted::subfolders(tree)).find_map(|folder| {
        let project = Project::new(tree, folder);
        let command = django(&project).or_else(|| rails(&project)).or_else(|| node::preview(&project))?;
        Some(if folder.is_empty() { command } else { format!("cd {} && {command}", shell::quote(folder)) })
    })
}

fn django(project: &Project) -> Option<String> {
    let runners = [("uv.lock", "uv run python"), ("poetry.lock", "poetry run python")];
    let python =
        runners.into_iter().find(|(lock, _)| project.has(lock)).map_or(".venv/bin/python", |it| it.1);
    project.has("manage.py").then(|| format!("{python} manage.py runserver 127.0.0.1:$SDLC_PORT"))
}

fn rails(project: &Project) -> Option<String> {
    project.has("bin/rails").then(|| "bin/rails server --port $SDLC_PORT".to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_kind_of_app_gets_its_port_in_the_way_that_it_takes_one() {
        let vite = r#"{"scripts": {"dev": "vite"}}"#;
        for (files, expected) in [
            (&[("package.json", vite)][..], Some("npm run dev -- --port $SDLC_PORT")),
            (
                &[("web/package.json", vite), ("web/pnpm-lock.yaml", "")],
                Some("cd web && pnpm run dev --port $SDLC_PORT"),
            ),
            (
                &[("package.json", r#"{"scripts": {"start": "node server.js"}}"#)],
                Some("PORT=$SDLC_PORT npm run start"),
            ),
            (
                &[("manage.py", ""), ("uv.lock", "")],
                Some("uv run python manage.py runserver 127.0.0.1:$SDLC_PORT"),
            ),
            (&[("package.json", r#"{"scripts": {"dev": "tsc --watch", "test": "vite"}}"#)], None),
        ] {
            let contents = files.iter().map(|&(path, text)| (path.to_owned(), text.to_owned())).collect();
            let tree = Tree { paths: files.iter().map(|file| file.0.to_owned()).collect(), contents };
            assert_eq!(preview_command(&tree).as_deref(), expected);
        }
    }
}
