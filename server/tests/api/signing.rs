//! A user whose git signs commits, with a real SSH key.

use std::fs;

use crate::harness::*;
use crate::history::squashing;

fn sign_with_a_key(project: &Project, passphrase: &str) {
    project.allow_tool("ssh-keygen");
    let [key, signers] = ["key", "signers"].map(|name| project.home.join(name).display().to_string());
    assert!(
        project
            .command("ssh-keygen")
            .args(["-q", "-t", "ed25519", "-N", passphrase, "-f", &key])
            .status()
            .unwrap()
            .success()
    );
    fs::write(&signers, format!("ada@example.com {}", fs::read_to_string(format!("{key}.pub")).unwrap()))
        .unwrap();
    for (name, value) in [
        ("gpg.format", "ssh"),
        ("user.signingKey", &key),
        ("gpg.ssh.allowedSignersFile", &signers),
        ("commit.gpgSign", "true"),
    ] {
        project.git(&["config", "--global", name, value]);
    }
}

/// Git's verdict on the signature of each commit that has come since the first: `G` is good, and `N` is none.
fn signatures(project: &Project, branch: &str) -> String {
    let first = project.git(&["rev-list", "--max-parents=0", branch]);
    project.git(&["log", "--format=%G?", &format!("{first}..{branch}")]).replace('\n', "")
}

#[test]
fn every_commit_of_either_style_is_signed() {
    for (project, expected) in [(Project::new(), "GG"), (squashing(json!({})), "G")] {
        sign_with_a_key(&project, "");

        project.sdlc(&["run", "Greet"]).exits(0);

        assert_eq!(signatures(&project, INTEGRATION), expected);
    }
}

#[test]
fn a_locked_key_holds_up_no_merge_and_nothing_lands_until_it_signs() {
    let project = Project::new();
    sign_with_a_key(&project, "a passphrase");
    let server = project.serve();
    for goal in ["Greet", "Wave"] {
        server.wait_for(&server.run(goal), "DONE");
    }
    server.refused_post("action", json!({"action": "land"})).is(409, "REFUSED", "ssh-add");
    assert_eq!(signatures(&project, "main"), "");

    let mut unlock = project.command("ssh-keygen");
    assert!(
        unlock
            .args(["-p", "-P", "a passphrase", "-N", "", "-f"])
            .arg(project.home.join("key"))
            .output()
            .unwrap()
            .status
            .success()
    );
    server.act_on_all("land");

    assert_eq!(signatures(&project, "main"), "GGGG");
    assert_eq!(project.resolve("sdlc/accepted/T2"), project.resolve("main"));
    assert_eq!(project.files("main"), ["README.md", "T1.txt", "T2.txt"]);
}

#[test]
fn a_signer_that_waits_for_a_touch_is_asked_once() {
    let project = squashing(json!({}));
    sign_with_a_key(&project, "");
    let signer = project.install("touchy", r#"echo asked >> "$HOME/asked"; await never"#);
    project.git(&["config", "--global", "gpg.ssh.program", signer.to_str().unwrap()]);
    let server = project.serve();

    for goal in ["Greet", "Wave"] {
        server.wait_for(&server.run(goal), "DONE");
    }

    assert_eq!(fs::read_to_string(project.home.join("asked")).unwrap(), "asked\n");
    #[cfg(target_os = "linux")]
    assert!(project.processes().iter().all(|command| !command.contains("touchy")));
}
