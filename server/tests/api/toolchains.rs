//! Package managers and version managers, which must work in the sandbox and behind a proxy.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::os::unix::fs::symlink;

use crate::harness::*;

#[test]
fn package_managers_can_install_a_pinned_version_and_cannot_change_their_settings() {
    let installs = [
        ".cache/node/corepack/v1/pnpm",
        ".local/share/pnpm/.tools/pnpm",
        ".local/share/pnpm/store/v10",
        ".rustup/toolchains/1.80.0",
        ".rustup/tmp/download",
        ".local/share/gem/ruby",
        ".gradle/wrapper/dists",
        ".gradle/jdks/17",
        ".local/share/uv/python/cpython",
        ".local/share/mise/installs/node",
        ".local/state/mise/tracked-configs",
    ];
    let settings = [".local/share/pnpm/pnpm", ".rustup/settings.toml", ".gradle/init.gradle", ".npmrc"];
    for sandbox in Sandbox::real() {
        let setup = format!(
            "cd ~ && mkdir -p {}; for file in {}; do ! (echo > $file) || exit 9; done",
            installs.join(" "),
            settings.join(" ")
        );
        let project = sandbox.project(json!({"setup": [setup]}));
        for program in ["corepack", "rustup", "bundle", "java", "uv", "mise"] {
            project.install(program, ":");
        }
        let server = project.serve();

        server.wait_for(&server.run("Write a note"), "DONE");

        assert!(installs.iter().all(|dir| project.home.join(dir).is_dir()), "{sandbox:?}");
    }
}

#[test]
fn a_ruby_whose_own_folder_is_read_only_gets_another_for_its_gems() {
    for sandbox in Sandbox::real() {
        let gate = json!({"name": "test", "command": r#"test -d "$GEM_HOME/gems/rake""#});
        let project = sandbox.project(json!({"setup": ["ruby install"], "gates": [gate]}));
        project.install("ruby", r#"mkdir -p "${GEM_HOME:-${0%/*}}/gems/rake""#);
        let server = project.serve();

        server.wait_for(&server.run("Write a note"), "DONE");

        assert!(project.home.join(".gem/sdlc").is_dir(), "{sandbox:?}");
    }
}

#[test]
fn a_package_manager_that_is_missing_comes_from_corepack() {
    let project = Sandbox::BuiltIn.project(json!({"gates": [{"name": "test", "command": "pnpm test"}]}));
    project.install("npx", "exit 1");
    // Scripts call their package manager again by its name.
    project.install("corepack", r#"echo "corepack $*"; [ "$2" = nested ] || pnpm nested"#);
    let server = project.serve();

    server.wait_for(&server.run("Write a note"), "DONE");

    assert_eq!(server.log("run=T1-1&file=test"), "corepack pnpm test\ncorepack pnpm nested\n");
}

#[test]
fn a_missing_uv_is_fetched_once_by_the_python_behind_pyenvs_shim() {
    let project =
        Sandbox::BuiltIn.project(json!({"gates": [{"name": "test", "command": "uv sync && poetry check"}]}));
    project.commit(".python-version", "3.99\n");
    ["mktemp", "chmod"].iter().for_each(|tool| project.allow_tool(tool));
    let fetch = r#"echo fetching; mkdir "$7/bin"; printf '#!/bin/sh\necho "uv $*"' > "$7/bin/uv"; chmod +x "$7/bin/uv""#;
    let python = project.install("python3.13", fetch);
    project.install(
        "python3",
        &format!(r#"[ "$1" = -c ] && [ ! -e .python-version ] && echo '{}'"#, python.display()),
    );
    let server = project.serve();

    server.wait_for(&server.run("Write a note"), "DONE");

    assert_eq!(
        server.log("run=T1-1&file=test"),
        "fetching\nuv sync\nuv tool run --quiet --from poetry poetry check\n"
    );
}

#[test]
fn programs_from_fnm_are_found_though_its_link_lies_in_a_hidden_folder() {
    for sandbox in Sandbox::real() {
        let project =
            sandbox.project(json!({"gates": [{"name": "test", "command": "runtime && ! cat ~/../run/bus"}]}));
        let (installed, runtime) =
            (project.home.join("node-versions/22"), project.home.with_file_name("run"));
        [installed.join("bin"), runtime.join("fnm_multishells")]
            .iter()
            .for_each(|dir| fs::create_dir_all(dir).unwrap());
        let program = project.install("runtime", ":");
        fs::rename(&program, installed.join("bin/runtime")).unwrap();
        symlink(&installed, runtime.join("fnm_multishells/7")).unwrap();
        fs::write(runtime.join("bus"), "").unwrap();
        let path =
            format!("{}/fnm_multishells/7/bin:{}", runtime.display(), program.parent().unwrap().display());

        let server = project.serve_with(&[("PATH", &path), ("XDG_RUNTIME_DIR", runtime.to_str().unwrap())]);

        server.wait_for(&server.run("Write a note"), "DONE");
    }
}

#[test]
fn a_program_that_is_linked_from_a_temporary_folder_runs_with_its_libraries() {
    for sandbox in Sandbox::real() {
        let project = sandbox.project(json!({"gates": [{"name": "test", "command": ": && runtime"}]}));
        let prefix = project.home.with_file_name("unpacked");
        ["bin", "lib"].iter().for_each(|dir| fs::create_dir_all(prefix.join(dir)).unwrap());
        fs::write(prefix.join("lib/library"), "").unwrap();
        let link = project.install("runtime", &format!("cat '{}/lib/library'", prefix.display()));
        fs::rename(&link, prefix.join("bin/runtime")).unwrap();
        symlink(prefix.join("bin/runtime"), link).unwrap();
        let server = project.serve();

        server.wait_for(&server.run("Write a note"), "DONE");
    }
}

#[test]
fn the_github_client_goes_through_the_proxy() {
    let proxy = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("http://{}", proxy.local_addr().unwrap());
    let asked = std::thread::spawn(move || {
        let (stream, _) = proxy.accept().unwrap();
        let head = Vec::from_iter(
            BufReader::new(&stream).lines().map(Result::unwrap).take_while(|it| !it.is_empty()),
        );
        write!(&stream, "HTTP/1.1 200 OK\r\ncontent-length: 2\r\n\r\n[]").unwrap();
        head
    });
    let project = Project::new();
    // Nothing listens at the API's own address.
    let github = [
        ("GITHUB_TOKEN", "dummy"),
        ("GITHUB_API_URL", "http://127.0.0.1:9/api/v3"),
        ("HTTP_PROXY", &address),
    ];

    project.serve_with(&github).get("/github/repositories");

    assert_mentions(&asked.join().unwrap()[0], "GET http://127.0.0.1:9/api/v3/user/repos");
}

#[test]
fn proxy_and_index_variables_reach_every_command_with_their_passwords_masked() {
    let project = Project::new();
    let print = r#"echo "$https_proxy $PIP_INDEX_URL $NO_PROXY"; echo "$https_proxy" | grep -c dummy"#;
    project.configure(json!({"setup": [print], "gates": [{"name": "check", "command": print}]}));
    project.script("T1", &format!("{print}; echo x > x.txt"));
    let proxy = ("https_proxy", "http://ada:dummy-password@127.0.0.1:9");
    let server = project.serve_with(&[proxy, ("PIP_INDEX_URL", "http://127.0.0.1:9/simple")]);

    server.wait_for(&server.run("Look around"), "DONE");

    for log in ["run=T1-1", "run=T1-1&file=setup.log", "run=T1-1&file=check"] {
        assert_mentions(
            &server.log(log),
            "http://[hidden]@127.0.0.1:9 http://127.0.0.1:9/simple localhost,127.0.0.1,::1\n1\n",
        );
    }
}
