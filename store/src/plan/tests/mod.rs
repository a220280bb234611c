//! Whole plans, as people and models write them.

mod commands;
mod exports;
mod promises;
mod revisions;
mod steps;

use std::fmt::Write;

use proptest::prelude::*;
use serde_json::json;
use sha2::{Digest, Sha256};

use super::*;

const FORMAT: &str = include_str!("../samples/format.md");

fn revise(text: &str, previous: Option<&Plan>) -> Result<Plan, PlanError> {
    Plan::read(Draft { text: text.into(), ..Draft::default() }, previous, &Settings::default())
}

fn read(text: &str) -> Plan {
    revise(text, None).unwrap()
}

fn steps(list: &str) -> Plan {
    read(&format!("# Plan\n\n## Steps\n{list}\n"))
}

/// What was understood, briefly enough to check by eye.
fn understood(plan: &Plan) -> String {
    let mut text = format!("{} | {}\n", plan.title, plan.summary);
    for phase in plan.phases.iter().filter(|phase| !phase.implicit) {
        writeln!(text, "phase {:?} {:?} checks {:?}", phase.title, phase.goal, phase.checks).unwrap();
    }
    for Step { title, phase, needs, files, run, checks, .. } in &plan.steps {
        writeln!(
            text,
            "step {title:?} in {phase} after {needs:?} files {files:?} run {run:?} checks {checks:?}"
        )
        .unwrap();
    }
    for Verification { label, command, expected } in &plan.verification {
        writeln!(text, "verify {label:?} {command:?} {expected:?}").unwrap();
    }
    for question in &plan.questions {
        writeln!(
            text,
            "ask {:?} {:?}",
            question.text,
            question.options.iter().map(|each| &each.label).collect::<Vec<_>>()
        )
        .unwrap();
    }
    let lists = [
        ("goals", &plan.goals),
        ("risks", &plan.risks),
        ("rollback", &plan.rollback),
        ("consider", &plan.considerations),
    ];
    for (name, list) in lists.iter().filter(|(_, list)| !list.is_empty()) {
        writeln!(text, "{name} {list:?}").unwrap();
    }
    plan.warnings.iter().for_each(|warning| writeln!(text, "warning {warning}").unwrap());
    text
}

#[test]
fn the_documented_format_is_read_whole() {
    let manifest = read(FORMAT).manifest(1);
    assert_eq!(manifest["steps"][1]["phase"], "Build it");
    assert_eq!(manifest["steps"][1]["agent"], "writer");
    assert_eq!(manifest["steps"][2]["needs"], json!([1, 2]));
    assert_eq!(manifest["waves"], json!([[1, 2], [3]]));
    assert_eq!([&manifest["confidence"], &manifest["scope"]], ["high", "small"]);
    assert_eq!(manifest["warnings"], json!([]));
    assert_eq!(read(FORMAT).commands(), ["pytest tests/test_export.py", "ruff format reports", "pytest"]);
}

#[test]
fn plans_are_read_as_people_and_agents_write_them() {
    let samples = include_str!("../samples/styles.md").split("=== next plan ===\n");
    insta::assert_snapshot!(samples.map(|text| understood(&read(text))).collect::<Vec<_>>().join("\n"));
}

#[test]
fn every_saved_form_has_the_hash_of_the_plain_text() {
    let plan = read(&format!("\u{feff}{}", FORMAT.replace('\n', "\r\n")));
    assert_eq!(plan, read(FORMAT));
    assert_eq!(plan.hash, hex::encode(Sha256::digest(FORMAT)));
    assert_eq!(serde_json::from_value::<Plan>(json!(plan)).unwrap(), plan);
}

#[test]
fn an_empty_or_oversized_plan_is_refused() {
    assert_eq!(revise(" \n", None), Err(PlanError::Empty));
    assert!(revise(&"é".repeat(PLAN_LIMIT), None).is_ok());
    assert!(revise(&"é".repeat(PLAN_LIMIT + 1), None).unwrap_err().to_string().contains("60,000"));
}

#[test]
fn pasted_and_trailing_spaces_change_nothing_but_the_hash() {
    let clean = format!("{FORMAT}```sh\nmake \\\n  test\n```\n");
    let odd = ["\u{a0}", "\u{202f}", "\u{2003}"].map(|space| clean.replace(' ', space));
    for text in odd.into_iter().chain([clean.replace('\n', " \n")]) {
        let plan = Plan { warnings: Vec::new(), ..read(&text) };
        assert_eq!(understood(&plan), understood(&read(&clean)));
        assert_eq!(plan.diagrams, read(&clean).diagrams);
        assert_eq!((&plan.text, plan.hash), (&text, hex::encode(Sha256::digest(&text))));
    }
}

#[test]
fn the_tool_takes_what_models_really_send() {
    let diagrams = json!([{"id": 1, "code": "graph TD\nA"}]).to_string();
    let draft =
        Draft::from_arguments(&json!({"plan": ["# T", "Go"], "title": null, "diagrams": diagrams})).unwrap();
    assert_eq!(
        [&draft.text, &draft.diagrams[0].id, &draft.diagrams[0].mermaid],
        ["# T\nGo", "1", "graph TD\nA"]
    );
    assert!(Draft::from_arguments(&json!({"title": "T"})).unwrap_err().contains("`plan`"));
}

fn jumble() -> impl Strategy<Value = String> {
    let pieces = "\n¦\n¦\n\n¦\n## Steps\n¦\n### ¦\n#### ¦\n## Verification\n¦\n## Questions\n¦\n1. ¦\n2) ¦\n   - ¦\n- [ ] ¦\t¦> ¦Step 2: ¦\
                  Phase 1¦Run: ¦Check: ¦Files: ¦`a b`¦`¦**¦_¦(after 2)¦(after ¦1-3¦)¦```¦<!--¦-->¦|a|b|\n|-|-|\n¦|¦---\n¦é¦İ¦—¦/¦.¦: ¦\no\t¦\n**2. ¦\n1\u{fe0f}\u{20e3}¦\\¦ “¦&gt;";
    let piece = prop_oneof![9 => prop::sample::select(pieces.split('¦').collect::<Vec<_>>()).prop_map(str::to_owned), 1 => ".{1,3}"];
    prop::collection::vec(piece, 1..60).prop_map(|pieces| format!("x\n## Steps\n{}", pieces.concat()))
}

proptest! {
    #[test]
    fn any_text_is_read_and_needs_always_point_backward(text in jumble()) {
        let plan = read(&text);
        for (index, step) in plan.steps.iter().enumerate() {
            prop_assert!(step.needs.iter().all(|need| (1..=index).contains(need)) && step.phase < plan.phases.len());
        }
        prop_assert!(plan.steps.is_sorted_by_key(|step| step.phase));
        prop_assert!((0..plan.phases.len()).all(|phase| plan.steps.iter().any(|step| step.phase == phase)));
        prop_assert_eq!(plan.waves().concat().len(), plan.steps.len());
        prop_assert!(export::html(&plan, 1).contains(&plan.hash));
    }
}
