//! What agreeing to a plan permits, in full.

use countersign_store::plan::Plan;
use countersign_store::risk::{self, Risk};
use countersign_store::text::count;
use ratatui_core::text::{Line, Span};

use super::{Page, dotted};
use crate::screen::Scene;
use crate::theme;

/// The sum of it, which stays in view while the details scroll.
pub fn permitted(plan: &Plan) -> Line<'static> {
    let files = plan.files();
    let risky = files.iter().filter(|path| risk::of(path, false) == Risk::High).count();
    let sum =
        format!("Permits {} and {}", count(plan.commands().len(), "command"), count(files.len(), "file"));
    let risky = (risky > 0).then(|| Span::styled(format!("{risky} of high risk"), theme::risk(Risk::High)));
    dotted([Span::styled(sum, theme::PLAN.bold())].into_iter().chain(risky))
}

/// The same page as the review's, for a dialog that wraps it itself.
pub fn permits_in_words(plan: &Plan, scene: &Scene) -> String {
    let mut page = Page::new(usize::MAX);
    page.permits(plan, "", false, scene);
    page.lines.iter().map(|line| format!("{line}\n")).collect()
}

impl Page {
    /// Commands come before files: they can do the most.
    pub fn permits(&mut self, plan: &Plan, note: &str, unsent: bool, scene: &Scene) {
        self.unplaced_alerts(plan, &scene.facts.drift);
        plan.warnings.iter().filter(|each| each.line.is_some()).for_each(|each| self.warn(&each.to_string()));
        let open = scene.session.review.open_comments().filter(|comment| comment.parent.is_none()).count();
        if open > 0 {
            self.warn(&format!("{}, which agreeing does not send", count(open, "open comment")));
        }
        if unsent {
            self.warn("Your unsent context, which agreeing does not send");
        }
        if scene.session.review_only {
            self.gap();
            self.text(
                "This session only reviews: the plan is signed here, and runs elsewhere.",
                theme::PLAIN,
            );
        }
        self.commands(plan);
        self.files(plan);
        if plan.steps.is_empty() || plan.steps.iter().any(|step| step.run.is_none()) {
            self.gap();
            self.text("Whatever else the agent does follows the server's permission settings.", theme::MUTED);
        }
        if !note.is_empty() {
            self.heading("Your note");
            note.lines().for_each(|line| self.item("  ", [Span::raw(line)]));
        }
    }

    fn commands(&mut self, plan: &Plan) {
        let commands = plan.commands();
        self.heading(&match commands.len() {
            0 => "It names no command to run".to_owned(),
            some => format!("{} will run without asking", count(some, "command")),
        });
        commands.into_iter().for_each(|command| self.command("  ", command));
    }

    fn files(&mut self, plan: &Plan) {
        let mut files: Vec<_> = plan.files().into_iter().map(|path| (risk::of(path, false), path)).collect();
        files.sort_by_key(|(risk, _)| std::cmp::Reverse(*risk));
        self.heading(&match files.len() {
            0 => "It promises no particular file".to_owned(),
            some => format!("{} will change", count(some, "file")),
        });
        for (risk, path) in files {
            let label = Span::styled(format!("  {:<13}", format!("{risk} risk")), theme::risk(risk));
            self.item(label, [Span::raw(path)]);
        }
    }
}
