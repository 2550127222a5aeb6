//! Floods, huge logs and huge diffs leave the server small and answering.

use crate::harness::*;

/// Less than any of the outputs here would take if it were held whole.
const MAX_GROWTH_KIB: u64 = 64 * 1024;

fn peak_memory_kib(server: &Server) -> u64 {
    let status = std::fs::read_to_string(format!("/proc/{}/status", server.info["pid"])).unwrap();
    let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).unwrap();
    line.trim().trim_end_matches(" kB").parse().unwrap()
}

#[test]
fn eight_agents_that_print_without_pause_can_be_cancelled() {
    let project = Project::new();
    project.configure(json!({"execution": {"maxParallelWorkers": 8}}));
    project.script("any", r#"signal $SDLC_TASK_ID $$; await go; exec yes "$(seq -s ' ' 30)""#);
    let server = project.serve();
    server.import(&plan(&["a", "b", "c", "d", "e", "f", "g", "h"].map(|id| (id, &[][..]))));
    server.act("dispatch", "T1");
    let agents: Vec<_> = (2..=9).map(|n| (format!("T{n}"), project.await_signal(&format!("T{n}")))).collect();
    let before = peak_memory_kib(&server);
    project.signal("go");
    for (id, _) in &agents {
        wait_until("a flood", || {
            let size = server.get(&format!("log?run={id}-1&limit=1"))["size"].as_u64().unwrap();
            if size > 1 << 20 { Ok(()) } else { Err(format!("{size} bytes")) }
        });
    }

    // The agents never stop by themselves, so an answer shows that the flood does not hold it up.
    assert_eq!(each(&server.act("cancel", "T1")["changed"], "state"), ["CANCELLED"; 9]);

    for (id, pid) in &agents {
        server.wait_for_detail(id, json!({"runs": [{"status": "cancelled"}]}));
        assert!(!is_running(pid));
    }
    assert!(peak_memory_kib(&server) - before < MAX_GROWTH_KIB);
}

#[test]
fn a_100_mb_log_is_read_in_bounded_pages() {
    let project = Project::new();
    let gate = "[ -e T1.txt ] || exit 0; echo first; yes filler | head -c 100000000; echo; echo last; exit 1";
    project.configure(json!({"gates": [{"name": "loud", "command": gate}], "execution": {"maxAttempts": 1}}));
    let server = project.serve();
    server.get("status");
    let before = peak_memory_kib(&server);

    let detail = server.wait_for(&server.run("Write a note"), "FAILED");

    assert!(text(&detail["task"]["failure"]["evidence"]).ends_with("last"));
    assert!(detail.to_string().len() < 64 * 1024);
    let page = |range: &str| server.get(&format!("log?run=T1-1&file=loud&{range}"));
    let (first, last) = (page(""), page("tail=true"));
    assert!(text(&first["entries"][0]["text"]).starts_with("first\n"));
    assert!(text(&last["entries"][0]["text"]).ends_with("last\n"));
    assert_eq!(last["size"], 100_000_012);
    assert_eq!(page(&format!("offset={}", first["end"]))["start"], first["end"]);
    assert_eq!(page(&format!("before={}", last["start"]))["end"], last["start"]);
    assert!(text(&page("offset=50000000&limit=100000000")["entries"][0]["text"]).len() < 2 << 20);
    assert!(peak_memory_kib(&server) - before < MAX_GROWTH_KIB);
}

#[test]
fn a_50000_line_diff_is_paged() {
    let project = Project::new();
    project.script("T1", "seq -f 'const line%g = 1;' 50000 > big.js");
    let server = project.serve();
    server.get("status");
    let before = peak_memory_kib(&server);
    assert_eq!(server.wait_on(&server.run("Write a lot"), "review")["task"]["risk"], "R3");

    let listing = json!({"added": 50_000, "files": [{"path": "big.js"}], "file": null});
    assert_includes(&server.get("diff?run=T1-1"), listing);
    for offset in [0, 25_000, 49_999] {
        let file = &server.get(&format!("diff?run=T1-1&file=big.js&html=true&offset={offset}"))["file"];
        assert_includes(file, json!({"totalRows": 50_000, "truncated": false}));
        assert!(items(&file["rows"]).len() <= 400);
        assert_eq!(file["rows"][0]["text"], format!("const line{} = 1;", offset + 1));
    }
    assert!(peak_memory_kib(&server) - before < MAX_GROWTH_KIB);
}

#[test]
fn fifteen_tasks_that_start_at_once_meet_no_git_lock() {
    let project = Project::new();
    project.configure(json!({"execution": {"maxParallelWorkers": 15, "maxParallelGates": 15}}));
    let server = project.serve();
    let steps: Vec<_> = (0..15).map(|n| json!({"id": n.to_string(), "summary": "Write a note"})).collect();
    server.import(&json!({"steps": steps}));
    server.act_on_all("dispatch");

    let status = server.wait_for_answer("status", json!({"totals": {"inFlight": 0}}));
    assert_includes(&status["totals"], json!({"byState": {"DONE": 16}, "spend": {"runs": 15}}));
}
