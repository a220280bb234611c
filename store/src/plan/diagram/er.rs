//! An entity diagram restated as a class diagram, which has the same boxes and draws well in a terminal.

use merman::OperationControl;
use merman::model::SemanticDiagramModel as Model;

use super::engine::parse;

pub fn as_classes(source: &str, control: &OperationControl) -> Result<String, String> {
    let Model::Er(model) = parse(source, control)? else {
        return Err("this is not an entity diagram".to_owned());
    };
    let mut lines = vec!["classDiagram".to_owned()];
    for entity in model.entities.values() {
        let name = plain(&entity.label);
        lines.push(format!("class `{name}`"));
        lines.extend((!entity.alias.is_empty()).then(|| format!("`{name}` : {}", plain(&entity.alias))));
        for field in &entity.attributes {
            let parts =
                [&field.name, &field.ty, &field.keys.join(","), &field.comment].map(|part| plain(part));
            lines.push(format!("`{name}` : {}", parts.join(" ")));
        }
    }
    let name = |id: &str| {
        let entity = model.entities.values().find(|entity| entity.id == id);
        entity.map(|entity| plain(&entity.label)).ok_or("a relationship names no entity")
    };
    for relation in &model.relationships {
        let (from, to, spec) = (name(&relation.entity_a)?, name(&relation.entity_b)?, &relation.rel_spec);
        // Mermaid names each count for the entity at the other end.
        let (near, far) = (count(&spec.card_b), count(&spec.card_a));
        let line = if spec.rel_type == "NON_IDENTIFYING" { ".." } else { "--" };
        let role = plain(&relation.role_a);
        let label = if role.trim().is_empty() { role } else { format!(" : {role}") };
        lines.push(format!("`{from}` \"{near}\" {line} \"{far}\" `{to}`{label}"));
    }
    Ok(lines.join("\n"))
}

fn count(cardinality: &str) -> &'static str {
    match cardinality {
        "ZERO_OR_ONE" => "0..1",
        "ZERO_OR_MORE" => "0..*",
        "ONE_OR_MORE" => "1..*",
        _ => "1",
    }
}

/// Without the marks that would end a member, or make it a method.
fn plain(text: &str) -> String {
    text.replace('(', "[").replace(')', "]").replace([':', ';', '`', '"', '{', '}', '\n'], " ")
}
