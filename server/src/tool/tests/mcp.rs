//! MCP tools, from a shell script that speaks the protocol.

use std::process::Command;
use std::time::Duration;

use super::*;
use crate::tool::mcp::Settings;

fn script(more: Value) -> Value {
    let mut table = json!({ "command": "sh", "args": ["-c", include_str!("mcp_server.sh")] });
    table.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    table
}

impl Bench {
    async fn configure(&self, tables: Value) -> Vec<String> {
        self.toolbox.mcp.configure(&serde_json::from_value(tables).unwrap());
        specs(&self.toolbox.mcp).await.into_iter().skip(Tool::ALL.len()).map(|spec| spec.name).collect()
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
        bench.does("mcp__s__pid", json!({})).await;
    }
}

#[tokio::test]
async fn a_server_that_leaves_the_configuration_ends_with_all_it_started() {
    let mut bench = Bench::new();
    bench.terms.permissions = PermissionMode::Full;
    bench.configure(json!({ "s": script(json!({})) })).await;
    let pid = bench.does("mcp__s__pid", json!({})).await;
    let lives = || {
        let state = Command::new("ps").args(["-o", "stat=", "-p", &pid]).output().unwrap().stdout;
        state.trim_ascii().first().is_some_and(|&state| state != b'Z')
    };
    assert!(lives());
    assert!(bench.configure(json!({})).await.is_empty());
    let ended = async {
        while lives() {
            tokio::time::sleep(Duration::from_millis(5)).await;
        }
    };
    tokio::time::timeout(Duration::from_secs(30), ended).await.unwrap();
}

#[test]
fn a_table_names_one_way_to_reach_its_server() {
    for (table, why) in [
        ("", "either command"),
        ("command = 'a'\nurl = 'http://example.com'", "either command"),
        ("url = 'example.com'", "http://"),
        ("command = 'a'\nread_only = 'yes'", "list of tool names"),
        ("comand = 'a'", "unknown field"),
    ] {
        let error = toml::from_str::<Settings>(table).unwrap_err().to_string();
        assert!(error.contains(why), "{error}");
    }
    let settings: Settings = toml::from_str("url = 'https://example.com'\ntoken_env = 'KEY'").unwrap();
    assert_eq!(settings.secret_env(), ["KEY"]);
}
