//! An MCP server's tools and results, in the form that a model gets them.

use countersign_store::chat::Output;
use rmcp::model::{CallToolResult, ContentBlock, ResourceContents, Tool};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::model::ToolSpec;
use crate::tool::page::clip;

/// The strictest provider's limit on a tool's name.
const NAME_LIMIT: usize = 64;
const DESCRIPTION_LIMIT: usize = 4096;

pub(super) struct Offer {
    /// As its server knows it.
    pub(super) tool: String,
    pub(super) spec: ToolSpec,
}

impl Offer {
    /// Sorted and without repeats, whatever the server sent: providers refuse a request with two tools of one name.
    pub(super) fn all(server: &str, mut tools: Vec<Tool>) -> Vec<Self> {
        tools.sort_by(|one, other| one.name.cmp(&other.name));
        tools.dedup_by(|one, other| one.name == other.name);
        tools.into_iter().map(|tool| Self::new(server, tool)).collect()
    }

    fn new(server: &str, tool: Tool) -> Self {
        let mut schema = tool.input_schema.as_ref().clone();
        schema.insert("type".into(), json!("object"));
        schema.entry("properties").or_insert(json!({}));
        let description = tool.description.as_deref().map(str::trim).filter(|text| !text.is_empty());
        let spec = ToolSpec {
            name: model_name(server, &tool.name),
            description: clip(description.unwrap_or(&tool.name), DESCRIPTION_LIMIT),
            parameters: Value::Object(schema),
        };
        Self { tool: tool.name.into_owned(), spec }
    }
}

/// `mcp__SERVER__TOOL`. A digest keeps names apart when they must be changed to suit providers.
fn model_name(server: &str, tool: &str) -> String {
    let name = format!("mcp__{server}__{tool}");
    let suited = name.replace(|sign: char| !sign.is_ascii_alphanumeric() && sign != '-', "_");
    if suited == name && name.len() <= NAME_LIMIT && !server.contains("__") && !server.ends_with('_') {
        return name;
    }
    let digest = hex::encode(Sha256::digest(format!("{server}\0{tool}")));
    format!("{suited:.kept$}_{digest:.8}", kept = NAME_LIMIT - 9)
}

pub(super) fn output(result: &CallToolResult) -> Output {
    let text = match (result.content.as_slice(), &result.structured_content) {
        ([], Some(structured)) => structured.to_string(),
        (blocks, _) => blocks.iter().map(text_of).collect::<Vec<_>>().join("\n"),
    };
    let text = if text.trim().is_empty() { "The tool returned nothing.".into() } else { text };
    if result.is_error == Some(true) { Output::failed(text) } else { Output::done(text) }
}

fn text_of(block: &ContentBlock) -> &str {
    const NOT_TEXT: &str = "[content that is not text is left out]";
    match block {
        ContentBlock::Text(content) => &content.text,
        ContentBlock::ResourceLink(link) => &link.uri,
        ContentBlock::Resource(embedded) => match &embedded.resource {
            ResourceContents::TextResourceContents { text, .. } => text,
            _ => NOT_TEXT,
        },
        _ => NOT_TEXT,
    }
}
