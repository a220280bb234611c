//! The tools as a model uses them, in a real folder.

mod commands;
mod gate;
mod mcp;
#[cfg(target_os = "linux")]
mod never;
mod reading;
#[cfg(target_os = "linux")]
mod running;
mod web;
mod writing;

use std::fs;
use std::path::PathBuf;

use countersign_store::chat::{CallId, Ending};
use countersign_store::permission::{Access, Allowance, PermissionMode, Preview};
use serde_json::json;
use tempfile::TempDir;

use super::*;
use crate::sandbox::Place;

/// A workspace in build mode with the default permissions.
struct Bench {
    home: TempDir,
    toolbox: Toolbox,
    terms: Terms,
}

impl Bench {
    fn new() -> Self {
        let home = TempDir::new().unwrap();
        let at = |name| home.path().canonicalize().unwrap().join(name);
        fs::create_dir(at("work")).unwrap();
        let place = Place {
            folder: at("work"),
            scratch: at("data/scratch"),
            cache: at("data/cache"),
            hidden: vec![at("data"), at("work/server.toml")],
            ..Place::default()
        };
        Self::at(home, place, Sandbox::new())
    }

    fn at(home: TempDir, place: Place, sandbox: Sandbox) -> Self {
        let terms = Terms {
            place,
            access: Access::Write,
            permissions: PermissionMode::Edits,
            allowances: Vec::new(),
            promised: None,
            signed: Vec::new(),
            permitted: false,
            web: WebSettings::default(),
            reader: "main".into(),
        };
        let snapshots = Snapshots::open(home.path().join("snapshots"), terms.place.folder.clone());
        let toolbox = Toolbox::new(Arc::new(sandbox), Default::default(), Arc::new(snapshots));
        Self { home, toolbox, terms }
    }

    fn path(&self, path: &str) -> PathBuf {
        self.terms.place.folder.join(path)
    }

    fn put(&self, path: &str, bytes: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        fs::write(self.path(path), bytes).unwrap();
    }

    fn link(&self, path: &str, destination: &str) {
        std::os::unix::fs::symlink(destination, self.path(path)).unwrap();
    }

    fn text(&self, path: &str) -> String {
        fs::read_to_string(self.path(path)).unwrap()
    }

    async fn call(&self, tool: &str, arguments: Value) -> Outcome {
        self.toolbox.call(&call(tool, arguments), &self.terms, |_| {}).await
    }

    async fn ends(&self, ending: Ending, tool: &str, arguments: Value) -> Output {
        match self.call(tool, arguments.clone()).await {
            Outcome::Ended(output) if output.ending == ending => output,
            other => panic!("{tool} {arguments} should end as {ending:?}: {other:?}"),
        }
    }

    async fn does(&self, tool: &str, arguments: Value) -> String {
        self.ends(Ending::Done, tool, arguments).await.text
    }

    async fn fails(&self, tool: &str, arguments: Value, saying: &str) {
        let text = self.ends(Ending::Failed, tool, arguments).await.text;
        assert!(text.contains(saying), "{text}");
    }

    async fn refuses(&self, tool: &str, arguments: Value, saying: &str) {
        let text = self.ends(Ending::Refused, tool, arguments).await.text;
        assert!(text.contains(saying), "{text}");
    }

    async fn asks(&self, tool: &str, arguments: Value) -> Petition {
        match self.call(tool, arguments.clone()).await {
            Outcome::Asks(petition) => petition,
            Outcome::Ended(output) => panic!("{tool} {arguments} should ask: {output:?}"),
        }
    }
}

fn call(tool: &str, arguments: Value) -> Call {
    Call { id: CallId("1".into()), tool: tool.into(), arguments, signature: None }
}

fn at(path: &str) -> Value {
    json!({ "path": path })
}

fn write(path: &str, content: &str) -> Value {
    json!({ "path": path, "content": content })
}

fn edit(path: &str, old: &str, new: &str) -> Value {
    json!({ "path": path, "old": old, "new": new })
}

#[tokio::test]
async fn the_built_in_specs_are_small() {
    let specs = specs(&Default::default()).await.into_iter().map(|spec| {
        let function =
            json!({ "name": spec.name, "description": spec.description, "parameters": spec.parameters });
        json!({ "type": "function", "function": function })
    });
    let size = Value::from_iter(specs).to_string().len();
    assert!(size < 4500, "{size} bytes");
}

#[tokio::test]
async fn a_wrong_call_is_told_how_to_be_right() {
    let bench = Bench::new();
    bench.fails("cat", at("a"), "read_file").await;
    bench.fails("write_file", at("a"), "missing field `content`").await;
    bench.fails("read_file", Value::Null, "missing field `path`").await;
    bench.fails("read_file", json!("{\"path\": "), "not a JSON object").await;
    bench.fails("read_file", at("a\0b"), "Cannot use").await;
    bench.fails("read_file", at(&"a/".repeat(100_000)), "limit of 4096").await;
    let long = bench.ends(Ending::Failed, &"a".repeat(100_000), at("a")).await;
    assert!(long.text.len() <= TOOL_OUTPUT_LIMIT);
}
