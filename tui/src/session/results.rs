//! What came of a request: its output, or its refusal and the words that this gives back.

use countersign_store::Refusal;
use countersign_store::command::Command;

use super::sending::{Output, Words};
use super::{Visit, offers};
use crate::app::{Errands, Outlook, Ticket};
use crate::aside;
use crate::composer::slash::Intent;
use crate::pager::{Format, Pager};
use crate::screen::{Replied, Reply, Request};

/// Output of more lines than this gets the pager.
const NOTICE_LINES: usize = 3;

impl Visit {
    pub fn replied(
        &mut self,
        ticket: Ticket,
        request: Request,
        result: Replied,
        outlook: &Outlook,
        errands: &mut Errands,
    ) {
        self.refresh(outlook, errands);
        self.chrome = None;
        let Some(sent) = self.sent.extract_if(.., |sent| sent.ticket == ticket).next() else {
            if let (Err(refusal), false) = (&result, self.layers.iter().any(|layer| layer.ticket == ticket)) {
                self.warn(&refusal.message);
            }
            return self.on_layer(ticket, outlook, errands, |screen, scene, effects| {
                screen.replied(request, result, scene, effects);
            });
        };
        match (result, request, sent.output) {
            (Err(refusal), ..) => return self.refused(&refusal, sent.words),
            (Ok(_), Request::Run { command: Command::Ask { .. }, .. }, _) if self.agent_waits() => {
                self.warn("Your message waits until the agent's question is answered: ctrl+o opens it.");
            }
            (Ok(Reply::Printed(output)), Request::Run { json: false, .. }, Output::Shown)
                if !output.trim().contains('\n')
                    && self.snapshot.window.has_deed_of(&outlook.me.name, sent.after) => {}
            (Ok(Reply::Printed(output)), Request::Run { command, json, .. }, Output::Shown) => {
                self.show(&command, json, output, outlook, errands);
            }
            (Ok(Reply::Printed(log)), Request::Find(words), _) => {
                let mut pager = Pager::new("Transcript", log, Format::Plain);
                aside(|| pager.find_last(&words, outlook.size));
                self.page(pager, outlook, errands);
            }
            (Ok(_), ..) => {}
        }
        self.perform(sent.then, sent.words, outlook, errands);
    }

    fn refused(&mut self, refusal: &Refusal, words: Option<Words>) {
        let in_history = match words {
            Some(Words::Draft(text, purpose)) if self.notepad.give_back(&text, purpose) => false,
            Some(Words::Draft(..) | Words::Answer) => true,
            None => false,
        };
        self.warn(&format!(
            "{}{}",
            refusal.message,
            if in_history { " (↑ brings back your words)" } else { "" }
        ));
    }

    /// A request is carried out even if its sender leaves, but not what was to follow it.
    pub(super) fn give_back_unanswered(&mut self) {
        for sent in std::mem::take(&mut self.sent) {
            if let Some(Words::Draft(text, purpose)) =
                sent.words.filter(|_| matches!(sent.then[..], [Intent::Do(_), ..]))
            {
                self.notepad.give_back(&text, purpose);
            }
        }
    }

    fn show(
        &mut self,
        command: &Command,
        json: bool,
        output: String,
        outlook: &Outlook,
        errands: &mut Errands,
    ) {
        if let Some(dialog) = offers::rollback(&self.snapshot.session, command, &output).filter(|_| !json) {
            // It would take the keys from someone who has gone on typing.
            if self.notepad.composer.text().is_empty() && self.dialog.is_none() {
                return self.dialog = Some(dialog);
            }
        }
        let is_short =
            output.lines().count() <= NOTICE_LINES && output.len() <= NOTICE_LINES * outlook.size.width;
        if is_short {
            return self.tell(output.trim_end());
        }
        self.page(
            Pager::output(self.snapshot.session.name.as_str(), command, json, output),
            outlook,
            errands,
        );
    }
}
