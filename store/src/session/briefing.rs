//! What the model is told when something happens in its session.

use super::{Context, Mode, Revision, Run, RunReport, Step, Task};
use crate::change::FileChange;
use crate::chat::{Call, Output};
use crate::plan::Plan;
use crate::text::{list, start_and_end};
use crate::{RevisionNumber, UserName};

/// The most that a step is told of each step before it.
const RESULT_LIMIT: usize = 4000;

fn who(by: Option<&UserName>) -> &str {
    by.map_or("The server", UserName::as_str)
}

pub(super) const DURING_A_RUN: &str =
    "[The approved plan is running. Until it ends only its steps can change the workspace: answer in words.]";

pub(super) fn mode(mode: Mode) -> &'static str {
    match mode {
        Mode::Plan => {
            "[Mode: plan. The workspace is read-only. Answer questions directly; when a change is wanted, study \
             the code and hand over a plan with exit_plan.]"
        }
        Mode::Build => {
            "[Mode: build. You may change the workspace. Do what is asked, and check that it works.]"
        }
    }
}

pub(super) fn prompt(by: Option<&UserName>, text: &str) -> String {
    format!("{}: {text}", who(by))
}

pub(super) fn discussion(by: Option<&UserName>, text: &str) -> String {
    format!(
        "[A question about the plan. Answer it; do not revise the plan or change anything.]\n{}",
        prompt(by, text)
    )
}

pub(super) fn plan(revision: &Revision, plan: &Plan) -> String {
    let Revision { number, authors, status, .. } = revision;
    format!(
        "[The plan is at revision {number}, by {}; its status is {status}.]\n{}",
        list(authors),
        plan.text
    )
}

pub(super) fn context(revision: RevisionNumber, context: &Context) -> String {
    format!(
        "[Revision {revision} was sent back. Revise it to meet what follows, keep the rest as it is, and hand over \
         the whole plan again with exit_plan.]\n{context}"
    )
}

pub(super) fn decided(by: Option<&UserName>, verb: &str, revision: RevisionNumber) -> String {
    format!("[{} {verb} revision {revision}. Nothing of it has run.]", who(by))
}

pub(super) fn own_command(call: &Call, output: &Output) -> String {
    format!("[A person ran a command themselves.]\n{}\n{}", call.label(), output.text)
}

pub(super) fn interrupted(by: Option<&UserName>) -> String {
    format!("[{} interrupted your turn here.]", who(by))
}

pub(super) fn stumbled(label: &str) -> String {
    format!("it ended on a call that went wrong: {label}")
}

pub(super) fn step(run: &Run, plan: &Plan, step: &Step) -> String {
    let mut text = format!(
        "[{} approved revision {}, and it is running: you may now change the workspace. The server runs it step by \
         step, some at the same time.]\n<plan>\n{}\n</plan>\n",
        list(&run.approvers),
        run.revision,
        plan.text.trim_end(),
    );
    for earlier in run.steps.iter().filter(|earlier| step.needs.contains(&earlier.number)) {
        let result = start_and_end(earlier.failure.as_ref().unwrap_or(&earlier.result), RESULT_LIMIT);
        text += &format!(
            "\nStep {} ({}), {}: {result}\n",
            earlier.number,
            earlier.title,
            run.step_status(earlier, &[])
        );
    }
    for (from, note) in &run.notes {
        text += &format!("\nA note from {from}: {note}\n");
    }
    text + &task(step)
}

fn task(step: &Step) -> String {
    let what = if step.revised { "a person added it to the plan during the run" } else { &step.title };
    let mut text = format!("\nYour task is step {} alone: {what}\n", step.number);
    if let Task::Agent { instructions, .. } = &step.task {
        text += &format!("{}\n", instructions.trim_end());
    }
    if !step.files.is_empty() {
        let files = step.files.join(", ");
        text +=
            &format!("\nYou must change each of {files}. Writing any other file needs a person's approval.");
    }
    if !step.commands.is_empty() {
        text += "\nThe server runs its checks afterwards. You may run them too: exactly as written, they need no \
                 approval, where any other command may.";
    }
    text + "\nEnd with a short reply, with no calls, that says what you did."
}

pub(super) fn retry(step: &Step) -> String {
    let reason = step.failure.as_deref().unwrap_or("it was interrupted, and may have partly run");
    format!(
        "[Step {} did not pass: {reason}\nLook at the workspace as it is now, and finish the step.]",
        step.number
    )
}

pub(super) fn run_ended(run: &Run, report: &RunReport) -> String {
    let mut text =
        format!("[The run of revision {}, approved by {}, {report}", run.revision, list(&run.approvers));
    for step in run.steps.iter().filter(|step| !step.result.is_empty() || step.failure.is_some()) {
        let result = start_and_end(step.failure.as_ref().unwrap_or(&step.result), RESULT_LIMIT / 4);
        text += &format!("\nStep {} ({}): {result}", step.number, step.title);
    }
    for check in run.checks.iter().filter(|check| !check.failure.is_empty()) {
        text += &format!("\n`{}` said: {}", check.command, check.failure);
    }
    text + "]"
}

pub(super) fn revise(by: Option<&UserName>, text: &str) -> String {
    format!(
        "[{} ended the run to revise the plan. Look at what it has already changed, and hand over a plan for what \
         is left with exit_plan.]\n{text}",
        who(by)
    )
}

/// It is told how the run went, and none of what the agent said of its own work.
pub(super) fn audit(plan: Option<&str>, run: Option<&Run>, diff: &str) -> String {
    let added = run.iter().flat_map(|run| &run.steps).filter(|step| step.revised);
    let added = added.map(|step| format!("A person added step {}: {}\n", step.number, step.title));
    let report = run.and_then(|run| run.report.as_ref()).map(|report| format!("The run {report}\n"));
    let course: String = added.chain(report).collect();
    format!(
        "[Review a change that someone else made from this plan. You can read the workspace, and change nothing. \
         Report bugs, risks, and where the change departs from the plan, worst first, each with its file and line. \
         Say so if you find none.]\n<plan>\n{}\n</plan>\n{course}<diff>\n{diff}\n</diff>",
        plan.map_or("It is not at hand; judge the change by itself.", str::trim_end)
    )
}

pub(super) fn audit_result(findings: &str) -> String {
    format!("[An independent review of the run's changes said:]\n{findings}")
}

pub(super) fn rolled_back(by: Option<&UserName>, restored: &[FileChange]) -> String {
    let paths = list(restored.iter().map(|change| &change.path));
    format!("[{} rolled back these files: {}]", who(by), start_and_end(&paths, RESULT_LIMIT))
}

pub(super) fn goal_draft(by: Option<&UserName>, intent: &str) -> String {
    format!(
        "[Turn this rough intent into a goal that an agent could work from alone: the outcome, its limits, and how \
         to check that it is met. Change nothing, and reply with the goal's text only, in under 200 words.]\n{}",
        prompt(by, intent)
    )
}
