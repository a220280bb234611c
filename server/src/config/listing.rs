//! The settings in force, as `settings` lists them.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::models;
use crate::hub::Hub;

/// By dotted key. `whole` adds the rest of the file to the rules that everyone works under.
pub fn listing(hub: &Hub, whole: bool) -> BTreeMap<String, Value> {
    let (settings, mut listing) = (hub.settings(), BTreeMap::new());
    let config = &settings.config;
    if whole {
        flatten(&mut listing, "", json!(config.written));
    }
    let model = models::offered(config).into_iter().flatten().next().map(|(_, model)| {
        json!({ "provider": model.provider, "name": model.name, "context_tokens": model.context_tokens })
    });
    let in_force = json!({
        "listen": hub.address,
        "model": model,
        "agent": config.agent,
        "review": config.review,
        "permissions": config.permissions,
        "plan": config.plan,
        "run": config.run,
        "connections": { "per_person": config.connections.per_person },
    });
    flatten(&mut listing, "", in_force);
    listing
}

fn flatten(listing: &mut BTreeMap<String, Value>, key: &str, value: Value) {
    let mut below =
        |name: &str, value| flatten(listing, format!("{key}.{name}").trim_start_matches('.'), value);
    match value {
        Value::Null => {}
        Value::Object(table) => table.into_iter().for_each(|(name, value)| below(&name, value)),
        Value::Array(tables) if tables.iter().any(Value::is_object) => {
            (1..).zip(tables).for_each(|(number, table): (u32, _)| below(&number.to_string(), table));
        }
        _ if is_private(key) => _ = listing.insert(key.to_owned(), "(hidden)".into()),
        value => _ = listing.insert(key.to_owned(), value),
    }
}

/// People put tokens in a program's command, arguments and environment, and in addresses.
pub(super) fn is_private(key: &str) -> bool {
    key != "sandbox.env"
        && key.split('.').any(|name| ["command", "args", "env", "url", "webhook"].contains(&name))
}
