//! An edit of the plan, from the revision that it began on to the one that it makes.

use countersign_store::RevisionNumber;
use countersign_store::command::{Command, PlanCommand};
use similar::TextMerge;

use super::ReviewScreen;
use super::document::Document;
use super::drafts::Topic;
use crate::screen::{Effects, Request, Scene};
use crate::theme;

/// Opens a passage that both the edit and a newer revision changed.
const CONFLICT: &str = "<<<<<<< yours";

/// The revision that an edit builds on.
#[derive(Default)]
pub(super) struct Base {
    pub number: RevisionNumber,
    pub text: String,
}

impl Base {
    pub fn of(document: &Document) -> Self {
        Self { number: document.number, text: document.plan.text.clone() }
    }
}

impl ReviewScreen {
    /// Fills the editor with the plan, at the line being read, unless it holds an unfinished edit.
    pub(super) fn load_editor(&mut self) {
        if !self.drafts.has(Topic::Plan) {
            let (text, line) = (&self.document.plan.text, self.reader.spot().line.unwrap_or(1));
            let above = text.split_inclusive('\n').take((line as usize).saturating_sub(1));
            self.drafts.editor(Topic::Plan).load(text, above.map(str::len).sum());
            self.edited = Base::of(&self.document);
        }
    }

    pub(super) fn is_unedited(&self) -> bool {
        self.drafts.text(Topic::Plan) == self.edited.text
    }

    pub(super) fn submit(&mut self, scene: &Scene, effects: &mut Effects) {
        let text = self.drafts.text(Topic::Plan);
        if self.is_unedited() {
            self.put_aside(Topic::Plan);
            self.tell("Nothing changed, so there is no new revision.", theme::MUTED);
        } else if text.contains(CONFLICT) && !self.edited.text.contains(CONFLICT) {
            self.tell("Not submitted: settle the lines from <<<<<<< to >>>>>>> first.", theme::WARN);
        } else if self.edited.number != self.document.number {
            self.merge();
        } else {
            let (session, base) = (scene.session.name.clone(), Some(self.edited.number));
            let command = Command::Plan(PlanCommand::Submit { session, base, wait: false });
            let request = Request::Run { command, stdin: Some(text.to_owned()), json: false };
            self.dispatch(Topic::Plan, request, effects);
        }
    }

    /// An edit of an older revision would undo the newer one, so it takes that one's changes in first.
    fn merge(&mut self) {
        let base = std::mem::replace(&mut self.edited, Base::of(&self.document));
        let (editor, newer) = (self.drafts.editor(Topic::Plan), format!("revision {}", self.edited.number));
        let mut merge = TextMerge::from_lines(base.text.as_str(), editor.text(), self.edited.text.as_str());
        let merged = merge.labels("before", "yours", &newer).to_string();
        let next = match merge.is_conflicted() {
            true => "You both changed the marked lines: keep what you want, then Ctrl+S.",
            false => "Ctrl+S again submits both.",
        };
        let cursor = merged.find(CONFLICT).unwrap_or(editor.before_cursor().len());
        editor.load(&merged, cursor);
        if merged.contains(CONFLICT) {
            editor.show_what_follows();
        }
        self.tell(
            &format!("While you edited, {newer} came, and its changes are now merged in. {next}"),
            theme::WARN,
        );
    }
}
