//! How the events of turns change a session's threads.

use std::mem;
use std::sync::Arc;

use super::{Remark, Run, Session, Thread, ThreadId, add_new, briefing};
use crate::UserName;
use crate::chat::{CallId, Ending, Message, Output, Reply};
use crate::event::{Cause, TurnEvent};
use crate::text::headline;

const TOPIC_LENGTH: usize = 80;

impl Session {
    pub fn thread(&self, id: ThreadId) -> Option<&Thread> {
        self.threads.iter().find(|thread| thread.id == id)
    }

    pub(super) fn thread_mut(&mut self, id: ThreadId) -> &mut Thread {
        let index = self.threads.iter().position(|thread| thread.id == id).unwrap_or_else(|| {
            self.threads.push(Thread { id, ..Thread::default() });
            self.threads.len() - 1
        });
        &mut self.threads[index]
    }

    pub(super) fn drop_thread(&mut self, id: ThreadId) {
        self.threads.retain(|thread| thread.id != id);
    }

    pub(super) fn apply_turn(&mut self, by: Option<&UserName>, event: &TurnEvent) {
        match event {
            TurnEvent::Prompted { text } => {
                if self.topic.is_empty() {
                    self.topic = headline(text, TOPIC_LENGTH);
                }
                add_new(&mut self.review.askers, by.cloned());
                self.address_agent(briefing::prompt(by, text));
            }
            TurnEvent::Discussed { text } => {
                let already_working =
                    self.thread(ThreadId::Main).is_some_and(|main| main.awake && !main.discussing);
                if already_working {
                    add_new(&mut self.review.steerers, by.cloned());
                }
                self.address_agent(briefing::discussion(by, text));
                let main = self.thread_mut(ThreadId::Main);
                main.discussing = !already_working;
                main.expect_answer();
                self.review.discussion.push(Arc::new(Remark { by: by.cloned(), text: text.clone() }));
            }
            TurnEvent::Commanded { call } => {
                let seq = self.seq;
                let shell = self.thread_mut(ThreadId::Shell);
                shell.turn = seq;
                shell.open(call);
            }
            TurnEvent::Briefed { thread, text } => {
                let thread = self.thread_mut(*thread);
                thread.messages.insert(0, Arc::new(Message::User(text.clone())));
                thread.briefed = true;
            }
            TurnEvent::Replied { thread: id, heard, reply } => {
                self.spend(*id, reply.usage);
                self.thread_mut(*id).replied(*heard, reply);
                let text = reply.text();
                self.answer_discussion(*id, text.clone());
                let thread = self.thread_mut(*id);
                if !thread.awake {
                    let failure = thread.stumble.as_ref().map(|stumble| briefing::stumbled(&stumble.label));
                    let cut = text
                        .ends_with(Reply::CUT_NOTE)
                        .then(|| "its reply was cut at the model's output limit".to_owned());
                    self.turn_over(*id, text, failure.or(cut));
                }
            }
            TurnEvent::CallEnded { thread, call, output, .. } => self.call_ended(*thread, call, output),
            TurnEvent::TurnEnded { thread, cause } => match cause {
                Cause::PlanHandedOver => self.thread_mut(*thread).rest(),
                Cause::Stopped | Cause::Restart => self.interrupt(by, *thread),
                Cause::Failed(reason) => {
                    let unanswered = self.review.discussion.last().is_some_and(|last| last.by.is_some());
                    self.thread_mut(*thread).owes_answer |= *thread == ThreadId::Main && unanswered;
                    self.answer_discussion(*thread, format!("The turn failed: {reason}"));
                    self.thread_mut(*thread).cut();
                    self.turn_over(*thread, String::new(), Some(reason.clone()));
                }
            },
        }
    }

    /// Starts or joins a turn of the main thread, first catching the agent up on the mode and the plan.
    pub(super) fn address_agent(&mut self, text: String) {
        self.tell_mode();
        if self.run().is_some_and(Run::is_going) {
            self.thread_mut(ThreadId::Main).tell(briefing::DURING_A_RUN.to_owned());
        }
        let told = self.thread(ThreadId::Main).and_then(|main| main.told_revision);
        if let Some((revision, plan)) =
            self.review.current().filter(|(revision, _)| Some(revision.number) != told)
        {
            let (number, note) = (revision.number, briefing::plan(revision, plan));
            let main = self.thread_mut(ThreadId::Main);
            main.told_revision = Some(number);
            main.tell(note);
        }
        let seq = self.seq;
        let main = self.thread_mut(ThreadId::Main);
        main.discussing = false;
        main.wake(seq, text);
    }

    /// The mode is a message, so that the system prompt and the tools never change under a conversation.
    pub(super) fn tell_mode(&mut self) {
        let mode = self.mode;
        let main = self.thread_mut(ThreadId::Main);
        if main.told_mode.replace(mode) != Some(mode) {
            main.tell(briefing::mode(mode).to_owned());
        }
    }

    /// What the agent says while it discusses the plan belongs to the discussion. So do its first words
    /// after it has heard a question, but not a reply that was already on its way.
    fn answer_discussion(&mut self, id: ThreadId, text: String) {
        let thread = self.thread_mut(id);
        if !text.trim().is_empty() && (mem::take(&mut thread.owes_answer) || thread.discussing) {
            self.review.discussion.push(Arc::new(Remark { by: None, text }));
        }
    }

    fn interrupt(&mut self, by: Option<&UserName>, id: ThreadId) {
        let thread = self.thread_mut(id);
        if id == ThreadId::Main && thread.awake {
            thread.tell(briefing::interrupted(by));
        }
        thread.cut();
    }

    fn call_ended(&mut self, id: ThreadId, call: &CallId, output: &Output) {
        let Some(call) = self.thread_mut(id).take_call(call) else { return };
        match id {
            ThreadId::Shell => self.thread_mut(ThreadId::Main).tell(briefing::own_command(&call, output)),
            ThreadId::Main | ThreadId::Step(_) | ThreadId::Audit => {
                self.thread_mut(id).answered(&call, output)
            }
        }
        if let (ThreadId::Step(number), Some(source), Ending::Done) = (id, call.source(), output.ending)
            && let Some(step) = self.step_mut(number)
        {
            add_new(&mut step.sources, [source.to_owned()]);
        }
    }

    fn turn_over(&mut self, id: ThreadId, result: String, failure: Option<String>) {
        match id {
            ThreadId::Step(number) => {
                if let Some(step) = self.step_mut(number) {
                    step.acted(result, failure);
                }
            }
            ThreadId::Audit => {
                self.drop_thread(id);
                if !result.is_empty() {
                    self.thread_mut(ThreadId::Main).tell(briefing::audit_result(&result));
                }
            }
            ThreadId::Main | ThreadId::Shell => {}
        }
    }
}
