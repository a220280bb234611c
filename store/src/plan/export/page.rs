//! A revision as one web page that needs nothing else.

use super::prose::{self, escaped};
use crate::plan::{Diagram, Plan};
use crate::risk;
use crate::text::count;

const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'";
const STYLE: &str = include_str!("page.css");

pub fn html(plan: &Plan, revision: u32) -> String {
    let title = escaped(&plan.title);
    let prose = prose::render(plan);
    let heading = if prose.contains("<h1>") { String::new() } else { format!("<h1>{title}</h1>\n") };
    let (size, hash) = (count(plan.steps.len().max(1), "step"), escaped(&plan.hash));
    let (warnings, permits, source) = (warnings(plan), permits(plan), escaped(&plan.text));
    format!(
        r#"<!doctype html>
<html>
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{POLICY}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title} · revision {revision}</title>
<style>{STYLE}</style>
</head>
<body>
<header><b>Plan</b> · revision {revision} · {size} · <code>{hash:.12}</code></header>
<main>
{warnings}{heading}{prose}{permits}</main>
<footer>
<details><summary>Markdown source</summary><pre>{source}</pre></details>
<p>SHA-256 <code>{hash}</code></p>
</footer>
</body>
</html>
"#
    )
}

pub fn figure(diagram: &Diagram) -> String {
    let picture = match diagram.svg() {
        Ok(svg) => format!("<div class=\"picture\">{svg}</div>"),
        Err(error) => {
            format!("<pre>{}</pre><p class=\"high\">{}</p>", escaped(&diagram.source), escaped(&error))
        }
    };
    let (title, explanation) = (escaped(&diagram.title), escaped(&diagram.explanation));
    format!("<figure>{picture}<figcaption><b>{title}</b> {explanation}</figcaption></figure>\n")
}

fn warnings(plan: &Plan) -> String {
    let dropped = plan.dropped.iter().map(|each| format!("diagram {} was dropped: {}", each.id, each.reason));
    let warnings = plan.warnings.iter().map(ToString::to_string).chain(dropped);
    aside("warnings", "Warnings", &list("", warnings.map(|warning| escaped(&warning))))
}

fn permits(plan: &Plan) -> String {
    let files = plan.files().into_iter().map(|file| {
        let risk = risk::of(file, false);
        format!("<code>{}</code> <span class=\"{risk}\">{risk} risk</span>", escaped(file))
    });
    let commands = plan.commands().into_iter().map(|command| format!("<code>{}</code>", escaped(command)));
    let lists =
        list("<h3>Files to change</h3>", files) + &list("<h3>Commands that run unasked</h3>", commands);
    aside("permits", "What agreeing permits", &lists)
}

fn list(heading: &str, items: impl Iterator<Item = String>) -> String {
    let items: String = items.map(|item| format!("<li>{item}</li>")).collect();
    if items.is_empty() { items } else { format!("{heading}<ul>{items}</ul>") }
}

fn aside(class: &str, title: &str, body: &str) -> String {
    if body.is_empty() {
        String::new()
    } else {
        format!("<aside class=\"{class}\"><h2>{title}</h2>{body}</aside>\n")
    }
}
