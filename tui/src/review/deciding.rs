//! Giving an answer: choosing it, seeing what it permits, and confirming it.

use super::answer::{Answer, Decision, Manner};
use super::drafts::Topic;
use super::menu::{Menu, Pick};
use super::page::Ingredients;
use super::tab::Tab;
use super::{Focus, ReviewScreen};
use crate::pager::Viewport;
use crate::screen::{Effect, Effects, Request, Scene};
use crate::terminal::{Input, Key};
use crate::theme;

pub(super) struct Confirmation {
    pub decision: Decision,
    /// Over what the decision permits.
    pub viewport: Viewport,
    pub laid_out_for: Option<Ingredients>,
}

impl ReviewScreen {
    /// Opens an answer's text box or confirmation, or says why it is not open to this person.
    pub(super) fn begin(&mut self, answer: Answer, scene: &Scene) {
        if !self.may(answer, scene) {
            return;
        }
        self.focus = match answer {
            Answer::Decide(Decision::Agree(Manner::Noted)) => Focus::Writing(Topic::Note),
            Answer::Decide(_) if self.unseen => {
                self.overtaken = true;
                return self.tell(
                    &format!("Revision {} has just come. Read it first.", self.document.number),
                    theme::WARN,
                );
            }
            Answer::Decide(decision) => Focus::confirming(decision),
            Answer::AddContext => Focus::Writing(Topic::Context),
            Answer::Discuss => Focus::Writing(Topic::Question),
            Answer::AskPeople => Focus::Writing(Topic::People),
            Answer::Comment => {
                self.place_comment(scene);
                Focus::Writing(Topic::Comment)
            }
            Answer::Edit => {
                self.load_editor();
                Focus::Writing(Topic::Plan)
            }
        };
    }

    /// An unfinished comment stays on its lines and brings them into view, unless others are selected.
    fn place_comment(&mut self, scene: &Scene) {
        if !self.drafts.has(Topic::Comment) || self.reader.anchor.is_some() {
            self.commented = self.reader.lines();
        } else if let Some(lines) = self.commented.filter(|lines| Some(*lines) != self.reader.lines()) {
            self.reader.show_line(lines.first, &mut self.document, scene);
        }
    }

    /// Whether an answer is open to this person. If not, they are told why.
    pub(super) fn may(&mut self, answer: Answer, scene: &Scene) -> bool {
        let Some(revision) = self.revision(scene) else { return false };
        let obstacle = answer.obstacle(revision, scene);
        obstacle.inspect(|obstacle| self.tell(&format!("{obstacle}."), theme::WARN)).is_none()
    }

    /// Letters take the decision back, even those that scroll elsewhere, so that stray typing confirms nothing.
    pub(super) fn confirm(
        &mut self,
        mut open: Confirmation,
        input: &Input,
        scene: &Scene,
        effects: &mut Effects,
    ) {
        match input {
            Input::Key(Key::Char('a' | 'x' | 's' | 'm')) => self.read(input, scene, effects),
            Input::Key(Key::Char(_)) => {
                self.tell("Not confirmed: only Enter confirms, and the arrows scroll.", theme::MUTED)
            }
            _ if open.viewport.input(input) => self.focus = Focus::Confirming(open),
            Input::Key(Key::Enter) => {
                let noted = open.decision == Decision::Agree(Manner::Noted);
                let note = noted.then(|| self.drafts.text(Topic::Note).to_owned());
                let request = Request::run(open.decision.command(self.document.number, note, scene));
                if noted {
                    self.drafts.send(Topic::Note, &request);
                }
                effects.push(Effect::Ask(request));
            }
            _ => {}
        }
    }

    pub(super) fn offer_more(&mut self, scene: &Scene) {
        let Some(revision) = self.revision(scene) else { return };
        let open = Answer::MORE.into_iter().filter(|(answer, ..)| answer.obstacle(revision, scene).is_none());
        let items = open.map(|(answer, label, about)| (Pick::Answer(answer), label, about));
        let items = items.chain([(Pick::Copy, "Copy the plan", "as Markdown")]);
        self.focus = Focus::Choosing(Menu::new(
            "More",
            items.map(|(pick, label, about)| (pick, label.into(), about.into())),
        ));
    }

    pub(super) fn offer_options(&mut self, index: usize, pointed: usize, scene: &Scene) {
        let plan = self.document.plan.clone();
        let Some(question) = plan.questions.get(index).filter(|_| self.may(Answer::AddContext, scene)) else {
            return;
        };
        let options = question.options.iter().map(|choice| {
            (
                Pick::Reply(index, choice.label.clone()),
                choice.label.clone(),
                choice.detail.clone().unwrap_or_default(),
            )
        });
        let own = (Pick::Reply(index, String::new()), "Something else".into(), "in your own words".into());
        let mut menu = Menu::new(&question.text, options.chain([own]));
        menu.viewport.jump(pointed);
        self.focus = Focus::Choosing(menu);
    }

    pub(super) fn choose(&mut self, mut menu: Menu, input: &Input, scene: &Scene, effects: &mut Effects) {
        match input {
            _ if menu.viewport.input(input) => self.focus = Focus::Choosing(menu),
            Input::Key(Key::Enter) => {
                menu.picked().into_iter().for_each(|pick| self.take(pick, scene, effects))
            }
            Input::Key(key) if key.closes() => {}
            _ => self.focus = Focus::Choosing(menu),
        }
    }

    pub(super) fn take(&mut self, pick: Pick, scene: &Scene, effects: &mut Effects) {
        match pick {
            Pick::Answer(answer) => self.begin(answer, scene),
            Pick::Baseline(number) => {
                self.reader.open(Tab::Changes);
                effects.push(Effect::Ask(Request::Plan(number)));
            }
            Pick::File(path) => self.open_file(path, scene, effects),
            Pick::Reply(question, reply) => {
                self.draft_reply(question, &reply);
                self.begin(Answer::AddContext, scene);
            }
            Pick::Copy => {
                effects.push(Effect::Copy(self.document.plan.text.clone()));
                self.tell("Copied the plan.", theme::GOOD);
            }
        }
    }

    /// Writes a picked option into the context, in place of an earlier pick for that question.
    fn draft_reply(&mut self, question: usize, reply: &str) {
        let Some(question) = self.document.plan.questions.get(question) else { return };
        let lead = format!("{} → ", question.text);
        let picked_before = |line: &str| {
            let earlier = line.strip_prefix(&lead);
            earlier.is_some_and(|rest| {
                rest.is_empty() || question.options.iter().any(|choice| choice.label == rest)
            })
        };
        let kept = self.drafts.text(Topic::Context).lines().filter(|line| !picked_before(line));
        let end = if reply.is_empty() { "" } else { "\n" };
        let text = kept.map(|line| format!("{line}\n")).collect::<String>() + &lead + reply + end;
        self.drafts.editor(Topic::Context).set_text(&text);
    }
}

impl Focus {
    pub(super) fn confirming(decision: Decision) -> Self {
        Self::Confirming(Confirmation { decision, viewport: Viewport::default(), laid_out_for: None })
    }
}
