//! The script of a JavaScript project that serves its app.

use super::manager::Manager;
use crate::project::Project;

const TAKE_A_PORT_OPTION: [&str; 12] = [
    "vite",
    "astro",
    "next",
    "nuxt",
    "nuxi",
    "ng",
    "parcel",
    "docusaurus",
    "vitepress",
    "react-router",
    "vue-cli-service",
    "webpack-dev-server",
];
/// Servers that are started with these read `PORT` by convention.
const READ_THE_VARIABLE: [&str; 6] = ["node", "nodemon", "tsx", "ts-node", "react-scripts", "nest"];

pub(crate) fn preview(project: &Project) -> Option<String> {
    let manifest = project.json("package.json")?;
    let manager = Manager::of(project, &manifest);
    ["dev", "start", "serve"].into_iter().find_map(|name| {
        // Further arguments go to the script's last command.
        let last = manifest["scripts"][name].as_str()?.rsplit("&&").next()?;
        let runs = |programs: &[&str]| last.split_whitespace().any(|word| programs.contains(&word));
        let (run, separator) = (manager.run(name), if manager == Manager::Npm { " --" } else { "" });
        match runs(&TAKE_A_PORT_OPTION) {
            true => Some(format!("{run}{separator} --port $SDLC_PORT")),
            false => runs(&READ_THE_VARIABLE).then(|| format!("PORT=$SDLC_PORT {run}")),
        }
    })
}
