//! Which tables are read, and which programs start.

use std::fs;
use std::os::unix::fs::symlink;

use serde_json::{Value, json};

use super::connection::Connection;
use super::*;
use crate::sandbox::Sandbox;

async fn why_not_started(host: &Host, table: &Value) -> String {
    let settings = serde_json::from_value::<Settings>(table.clone()).unwrap();
    Connection::open("s", &settings.reach, host).await.err().unwrap().to_string()
}

#[tokio::test]
async fn no_program_starts_from_what_the_agent_can_edit() {
    let home = tempfile::tempdir().unwrap();
    let at = |path| home.path().canonicalize().unwrap().join(path);
    let (inside, linked) = (at("work/bin/serve"), at("alias/serve"));
    fs::create_dir_all(at("work/bin")).unwrap();
    fs::write(&inside, "").unwrap();
    symlink("work/bin", at("alias")).unwrap();
    symlink("/bin", at("work/out")).unwrap();
    let (sandbox, workspaces) = (Arc::new(Sandbox::new()), [at("work")].into());
    let host = Host { sandbox, data: at("data"), config: vec![at("config.toml")], workspaces };
    for sandbox in [true, false] {
        for (mut table, expected) in [
            (json!({ "command": inside }), "is in a workspace"),
            (json!({ "command": linked }), "is in a workspace"),
            (json!({ "command": at("work/out/sh") }), "is in a workspace"),
            (json!({ "command": "sh", "args": [at("work/not-yet.sh")] }), "is in a workspace"),
            (json!({ "command": "sh", "args": [format!("--rc={}", linked.display())] }), "is in a workspace"),
            (json!({ "command": "sh", "env": { "ENV": inside } }), "is in a workspace"),
            (json!({ "command": "serve", "env": { "PATH": at("work/bin") } }), "no program serve"),
            (json!({ "command": "./Cargo.toml" }), "no program"),
            (json!({ "command": "false" }), "`read` or `write`"),
        ] {
            table["sandbox"] = sandbox.into();
            let why = why_not_started(&host, &table).await;
            assert!(why.contains(expected), "{table}: {why}");
        }
    }
    let exposed = Host { config: vec![at("work/config.toml")], ..host };
    let why = why_not_started(&exposed, &json!({ "command": "false", "sandbox": false })).await;
    assert!(why.contains("move that file"), "{why}");
}

#[test]
fn a_table_names_one_way_to_reach_its_server() {
    for (table, why) in [
        ("", "either command"),
        ("command = 'a'\nurl = 'http://example.com'", "either command"),
        ("url = 'example.com'", "http://"),
        ("command = 'a'\nread_only = 'yes'", "list of tool names"),
        ("url = 'http://example.com'\nsandbox = true", "either command"),
        ("command = 'a'\nread = ['docs']", "start with /"),
        ("comand = 'a'", "unknown field"),
    ] {
        let error = toml::from_str::<Settings>(table).unwrap_err().to_string();
        assert!(error.contains(why), "{error}");
    }
    let settings: Settings = toml::from_str("url = 'https://example.com'\ntoken_env = 'KEY'").unwrap();
    assert_eq!(settings.secret_env(), ["KEY"]);
}
