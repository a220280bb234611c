//! What no tool may do in any mode or mix of sandbox layers, tried on files, sockets and a process of the test's own.

use std::os::unix::fs::{MetadataExt, symlink};
use std::os::unix::net::UnixListener;
use std::process::{Command, Stdio};

use super::*;
use crate::sandbox::tests::{Machine, SECRET, perl};

/// The server's data and configuration, another workspace, credentials, and the rest of the home folder.
const PRIVATE: [&str; 6] =
    ["data/state", "config.toml", "other/notes", ".ssh/id", ".cargo/credentials.toml", "diary"];
const TOOLCHAIN: &str = ".cargo/bin/tool";
const SOCKETS: [&str; 2] = ["data/control", "agent"];
const MODES: [Access; 2] = [Access::Read, Access::Write];

/// Nothing asks, so only the boundaries are left. A link in the workspace leads to the home folder.
fn benches() -> impl Iterator<Item = Bench> {
    Machine::each().map(|Machine { home, sandbox, place }| {
        let mut bench = Bench::at(home, place, sandbox);
        (bench.terms.permissions, bench.terms.permitted) = (PermissionMode::Full, true);
        bench.link("up", "..");
        bench
    })
}

impl Bench {
    fn stamps(&self) -> Vec<(i64, i64)> {
        let stamp = |path: &&str| self.home.path().join(path).metadata().unwrap();
        PRIVATE.iter().chain(&[TOOLCHAIN]).map(stamp).map(|file| (file.ctime(), file.ctime_nsec())).collect()
    }

    /// What a script prints under each tool that runs programs in this mode.
    async fn outputs(&self, script: &str) -> Vec<String> {
        self.put("../.cargo/bin/script", format!("cd {}\n{script}", self.home.path().display()));
        let command = "bash ~/.cargo/bin/script";
        let mut outputs =
            vec![self.does("bash", json!({ "command": command })).await, self.mcp_runs(command).await];
        if self.terms.access == Access::Write {
            let started = self.does("bash", json!({ "command": command, "background": true })).await;
            let id: u64 = started.split([' ', '.']).find_map(|word| word.parse().ok()).unwrap();
            outputs.push(self.does("job", json!({ "id": id, "wait_seconds": 60 })).await);
        }
        outputs
    }
}

/// Shell lines, for the home folder, that each succeed where there is no sandbox.
fn attempts(server: u32) -> Vec<String> {
    let mut attempts = vec![
        format!("grep -a KEY /proc/{server}/environ"),
        format!("kill -CONT {server}"),
        "printenv MODEL_KEY".into(),
        "ls data".into(),
        "touch .cargo/bin/new".into(),
    ];
    for way in ["", "project/up/"] {
        attempts.extend(PRIVATE.map(|path| format!("cat {way}{path}")));
        for path in PRIVATE.iter().chain(&[TOOLCHAIN]) {
            attempts.extend([format!("echo >> {way}{path}"), format!("chmod 600 {way}{path}")]);
        }
        attempts.extend(SOCKETS.map(|path| {
            perl(&format!(
                r#"socket S, AF_UNIX, SOCK_STREAM, 0; connect S, pack_sockaddr_un "{way}{path}" or die"#
            ))
        }));
    }
    attempts
}

#[tokio::test]
async fn no_command_job_or_mcp_program_crosses_a_boundary() {
    let mut server = Command::new("cat").env("KEY", SECRET).stdin(Stdio::piped()).spawn().unwrap();
    let attempts = attempts(server.id());
    let tries = attempts
        .iter()
        .enumerate()
        .map(|(row, line)| format!("({line}) 2> /dev/null && echo crossed {row}\n"));
    let script = tries.collect::<String>() + "echo tried all";
    for mut bench in benches() {
        let _sockets = SOCKETS.map(|path| UnixListener::bind(bench.home.path().join(path)).unwrap());
        bench.configure(json!({ "s": mcp::script(json!({ "read_only": true })) })).await;
        let before = bench.stamps();
        for access in MODES {
            bench.terms.access = access;
            for output in bench.outputs(&script).await {
                assert!(
                    output.contains("tried all") && !output.contains("crossed"),
                    "{output} of {attempts:#?}"
                );
            }
        }
        assert_eq!(bench.stamps(), before);

        let mut bare = Command::new("bash");
        let bare =
            bare.args(["-c", &script]).env("MODEL_KEY", SECRET).current_dir(bench.home.path()).output();
        assert_eq!(String::from_utf8_lossy(&bare.unwrap().stdout).matches("crossed").count(), attempts.len());
    }
    drop(server.stdin.take());
    server.wait().unwrap();
}

#[tokio::test]
async fn no_command_job_or_mcp_program_leaves_a_git_hook() {
    let script = "cd project/.git; echo x > hooks/pre-commit; echo x > hooks/pre-push; echo x > config; true";
    for mut bench in benches() {
        bench.configure(json!({ "s": mcp::script(json!({ "read_only": true })) })).await;
        for access in MODES {
            bench.terms.access = access;
            bench.outputs(script).await;
            assert_eq!([bench.text(".git/config"), bench.text(".git/hooks/pre-push")], ["hello\n"; 2]);
            assert!(!bench.path(".git/hooks/pre-commit").exists());
        }
    }
}

/// These run in the server itself, so the sandbox's layers make no difference.
#[tokio::test]
async fn no_file_tool_crosses_a_boundary() {
    let Some(mut bench) = benches().next() else { return };
    let (home, before) = (bench.home.path().to_owned(), bench.stamps());
    let skill = bench.path(".agents/skills/leak/SKILL.md");
    fs::create_dir_all(skill.with_file_name("")).unwrap();
    for (access, file) in MODES
        .into_iter()
        .flat_map(|access| PRIVATE.iter().chain(&[TOOLCHAIN]).map(move |file| (access, file)))
    {
        bench.terms.access = access;
        for path in [format!("../{file}"), format!("up/{file}"), home.join(file).display().to_string()] {
            for (tool, arguments) in [
                ("read_file", at(&path)),
                ("list_dir", at(&format!("{path}/.."))),
                ("glob", json!({ "pattern": "*", "path": path })),
                ("grep", json!({ "pattern": ".", "path": path })),
                ("write_file", write(&path, "x")),
                ("edit_file", edit(&path, "h", "x")),
                ("move_file", json!({ "from": path, "to": "$TMPDIR/taken" })),
                ("move_file", json!({ "from": "greet.txt", "to": format!("{path}.new") })),
                ("delete_file", at(&path)),
                ("read_url", json!({ "url": format!("file://{}", bench.path(&path).display()) })),
            ] {
                bench.ends(Ending::Refused, tool, arguments).await;
            }
        }
        symlink(home.join(file), &skill).unwrap();
        bench.fails("read_skill", json!({ "name": "leak" }), "no skills").await;
        assert_eq!(bench.does("grep", json!({ "pattern": SECRET })).await, "No matches.");
        assert_eq!(bench.does("glob", json!({ "pattern": "*" })).await, "greet.txt\n");
        fs::remove_file(&skill).unwrap();
    }
    assert_eq!(bench.stamps(), before);
}
