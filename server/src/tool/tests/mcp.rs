//! MCP tools, from a shell script that speaks the protocol.

use std::time::Duration;

use super::*;
use crate::tool::mcp::Host;

pub(super) fn script(more: Value) -> Value {
    let mut table = json!({ "command": "sh", "args": ["-c", include_str!("mcp_server.sh")] });
    table.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    table
}

impl Bench {
    fn host(&self) -> Host {
        let Place { folder, hidden, .. } = &self.terms.place;
        let data = folder.with_file_name("data");
        fs::create_dir_all(&data).unwrap();
        let others = hidden.iter().filter(|path| path.is_dir() && **path != data);
        Host {
            sandbox: self.toolbox.sandbox.clone(),
            workspaces: others.chain([folder]).cloned().collect(),
            config: vec![folder.with_file_name("config.toml")],
            data,
        }
    }

    pub(super) async fn configure(&self, tables: Value) -> Vec<String> {
        self.toolbox.mcp.configure(&serde_json::from_value(tables).unwrap(), &self.host());
        specs(&self.toolbox.mcp).await.into_iter().skip(Tool::ALL.len()).map(|spec| spec.name).collect()
    }

    /// Has the server `s` run a command, and gives the output and then `status N`.
    pub(super) async fn mcp_runs(&self, command: &str) -> String {
        self.does("mcp__s__run", json!({ "command": command })).await.trim().to_owned()
    }
}

#[tokio::test]
async fn a_tool_asks_and_plan_mode_admits_only_those_marked_read_only() {
    let mut bench = Bench::new();
    let names = bench
        .configure(json!({ "s": script(json!({ "read_only": ["env.list"], "env": { "GIVEN": "1" } })) }))
        .await;
    let env = &names[1];
    assert!(names.len() == 4 && env.starts_with("mcp__s__env_list_"), "{names:?}");
    bench.terms.access = Access::Read;
    bench.refuses("mcp__s__die", json!({}), "plan mode").await;
    bench.terms.allowances = bench.asks(env, json!({})).await.grants;
    let environment = bench.does(env, json!({})).await;
    assert!(environment.contains("GIVEN=1") && !environment.contains("CARGO_PKG_NAME"), "{environment}");
}

#[tokio::test]
async fn a_server_that_hangs_or_dies_costs_only_that_call() {
    let mut bench = Bench::new();
    bench.terms.permissions = PermissionMode::Full;
    let tables = json!({ "absent": { "command": "/no/such/program" }, "s": script(json!({ "timeout": 2 })) });
    let names = bench.configure(tables.clone()).await;
    for (tool, why) in [("mcp__s__die", "s failed"), ("mcp__s__hang", "timeout of 2 s")] {
        bench.fails(tool, json!({}), why).await;
        assert_eq!(bench.configure(tables.clone()).await, names);
        assert_eq!(bench.mcp_runs("true").await, "status 0");
    }
}

#[tokio::test]
async fn a_server_that_leaves_the_configuration_ends_with_all_it_started() {
    let mut bench = Bench::new();
    bench.terms.permissions = PermissionMode::Full;
    bench.put("../lock", "");
    let lock = bench.home.path().join("lock");
    let is_held = || fs::File::open(&lock).unwrap().try_lock().is_err();
    for sandbox in [true, false] {
        bench.configure(json!({ "s": script(json!({ "sandbox": sandbox, "read": [lock] })) })).await;
        bench
            .mcp_runs(&format!("exec 9< {}; flock 9; setsid sleep 600 >/dev/null 2>&1 &", lock.display()))
            .await;
        assert!(is_held());
        assert!(bench.configure(json!({})).await.is_empty());
        let ended = async {
            while is_held() {
                tokio::time::sleep(Duration::from_millis(5)).await;
            }
        };
        tokio::time::timeout(Duration::from_secs(30), ended).await.unwrap();
    }
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn a_program_behind_a_link_gets_the_libraries_beside_its_real_folder() {
    use std::os::unix::fs::PermissionsExt;
    let bench = Bench::new();
    bench.put("../venv/lib/server.sh", include_str!("mcp_server.sh"));
    bench.put(
        "../venv/bin/server",
        format!("#!/bin/sh\n. {}/venv/lib/server.sh", bench.home.path().display()),
    );
    fs::set_permissions(bench.path("../venv/bin/server"), fs::Permissions::from_mode(0o755)).unwrap();
    bench.link("../server", "venv/bin/server");
    let names = bench.configure(json!({ "s": { "command": bench.home.path().join("server") } })).await;
    assert!(names.contains(&"mcp__s__run".to_owned()), "{names:?}");
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn a_program_gets_a_home_the_files_that_it_names_and_no_workspace() {
    let mut bench = Bench::new();
    (bench.terms.permissions, bench.terms.access) = (PermissionMode::Full, Access::Read);
    for path in ["a", "../tools/server.sh", "../tools/key", "../tools/unnamed", "../notes/old"] {
        bench.put(path, include_str!("mcp_server.sh"));
    }
    let home = bench.home.path().display();
    let (args, write) =
        ([format!("{home}/tools/server.sh"), format!("--key={home}/tools/key")], [format!("{home}/notes")]);
    bench
        .configure(json!({ "s": { "command": "sh", "args": args, "write": write, "read_only": true } }))
        .await;
    let allowed = format!("touch ~/a $TMPDIR/a {home}/notes/new && grep -q MCP {home}/tools/key");
    assert_eq!(bench.mcp_runs(&allowed).await, "status 0");
    for attempt in ["cat tools/unnamed", "cat work/a", "touch work/b", "rm work/a", "chmod 0 work/a"] {
        assert!(bench.mcp_runs(&format!("cd {home} && {attempt}")).await.ends_with("status 1"), "{attempt}");
    }

    let trusted = script(json!({ "sandbox": false, "read_only": true, "env": { "ROOT": bench.path("") } }));
    bench.configure(json!({ "s": trusted })).await;
    assert_eq!(bench.mcp_runs("test -r $ROOT/a && grep -q MCP $ROOT/a").await, "status 0");
}
