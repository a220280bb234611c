//! The keys for moving about a plan and following what it points to.

use countersign_store::command::{Command, FileCommand, PlanCommand};
use countersign_store::text::list;

use super::answer::Answer;
use super::closeup::Closeup;
use super::drafts::Topic;
use super::menu::{Menu, Pick};
use super::page::{Target, place};
use super::tab::Tab;
use super::{Focus, ReviewScreen};
use crate::pager::{Format, Pager};
use crate::screen::{Effect, Effects, Scene};
use crate::terminal::{Input, Key};
use crate::theme;

const KEYS: &str = include_str!("keys.txt");

impl ReviewScreen {
    pub(super) fn read(&mut self, input: &Input, scene: &Scene, effects: &mut Effects) {
        self.reader.lay_out(&mut self.document, scene);
        let target = self.target();
        self.invited &= *input == Input::Key(Key::Enter);
        if self.reader.viewport().input(input) {
            return;
        }
        let Input::Key(key) = *input else {
            return self.tell(
                "Nothing was pasted. Press c to comment or x to add context, then paste.",
                theme::WARN,
            );
        };
        match key {
            Key::Char('a') => self.begin(Answer::AGREE, scene),
            Key::Char('x') => self.begin(Answer::AddContext, scene),
            Key::Char('s') => self.begin(Answer::SKIP, scene),
            Key::Char('c') => self.begin(Answer::Comment, scene),
            Key::Char('C') => {
                self.begin(Answer::Comment, scene);
                self.commented = None;
            }
            Key::Char('e') => self.begin(Answer::Edit, scene),
            Key::Char('t') => self.begin(Answer::Discuss, scene),
            Key::Char('m') => self.offer_more(scene),
            Key::Char('d') => self.show_changes(scene),
            Key::Char('r') => self.resolve(scene, effects),
            Key::Char('y') => self.take(Pick::Copy, scene, effects),
            Key::Char('v') => {
                self.reader.anchor = self.reader.spot().line.filter(|_| self.reader.anchor.is_none())
            }
            Key::Char(bracket @ ('[' | ']')) => self.go_to_thread(bracket == ']', scene),
            Key::Char(brace @ ('{' | '}')) => {
                self.reader.step_to_section(brace == '}', &mut self.document, scene)
            }
            Key::Char('?') => {
                effects.push(Effect::Open(Box::new(Pager::new("Review keys", KEYS.into(), Format::Plain))))
            }
            Key::Tab | Key::Right | Key::Char('l') => self.turn(1, scene),
            Key::BackTab | Key::Left | Key::Char('h') => self.turn(-1, scene),
            Key::Enter => self.follow(target, scene, effects),
            Key::Esc if self.reader.anchor.is_some() => self.reader.anchor = None,
            _ if key.closes() => self.leave(effects),
            _ => {}
        }
    }

    /// What Enter opens.
    pub(super) fn target(&self) -> Target {
        match self.target_at_cursor() {
            _ if self.invited => Target::Run,
            Target::Nothing if self.known.active_run().is_some() => Target::Run,
            target => target,
        }
    }

    /// A line of text leads to the question or diagram that it is part of.
    fn target_at_cursor(&self) -> Target {
        let (spot, plan) = (self.reader.spot(), &self.document.plan);
        let (Target::Text, Some(line)) = (&spot.target, spot.line) else { return spot.target };
        let question =
            self.document.option_on(line).map(|(question, option)| Target::Question(question, option));
        let diagram = plan.diagrams.iter().position(|diagram| match &diagram.lines {
            Some(fence) => fence.contains(&line),
            None => place(diagram, plan) == Some(line),
        });
        match question.or(diagram.map(Target::Diagram)) {
            Some(target) => target,
            None if !self.document.paths_on(line).is_empty() => Target::Text,
            None if self.reader.tab == Tab::Changes => Target::Source,
            None => Target::Nothing,
        }
    }

    fn follow(&mut self, target: Target, scene: &Scene, effects: &mut Effects) {
        let line = self.reader.spot().line.unwrap_or(1);
        match target {
            Target::Nothing => {}
            Target::Run => {
                effects.0.extend(self.notice.take().map(|news| Effect::Tell(news.to_string())));
                self.leave(effects);
            }
            Target::Text => match self.document.paths_on(line).as_slice() {
                [only] => self.open_file(only.clone(), scene, effects),
                paths => {
                    let items =
                        paths.iter().map(|path| (Pick::File(path.clone()), path.clone(), String::new()));
                    self.focus = Focus::Choosing(Menu::new("Open which file?", items));
                }
            },
            Target::Source => self.reader.show_line(line, &mut self.document, scene),
            Target::File(path) => self.open_file(path, scene, effects),
            Target::Diagram(index) => self.focus = Focus::Diagram(Closeup::new(index, false)),
            Target::Question(index, option) => self.offer_options(index, option, scene),
            Target::Thread(root) => {
                if self.may(Answer::Comment, scene) {
                    self.focus = Focus::Writing(Topic::Reply(root));
                }
            }
        }
    }

    pub(super) fn open_file(&self, path: String, scene: &Scene, effects: &mut Effects) {
        effects.run(Command::File(FileCommand::Show { session: scene.session.name.clone(), path }));
    }

    fn turn(&mut self, by: isize, scene: &Scene) {
        let tabs = Tab::all(&self.document.plan, &scene.session.review);
        let here = tabs.iter().position(|tab| *tab == self.reader.tab).unwrap_or(0);
        let there = (here + tabs.len()).saturating_add_signed(by) % tabs.len();
        self.reader.open(tabs[there]);
    }

    /// To the changes; from there, to a choice of what to compare with, or back.
    fn show_changes(&mut self, scene: &Scene) {
        let revisions = scene.session.review.revisions.iter().rev();
        let earlier: Vec<_> = revisions.filter(|each| each.number < self.document.number).collect();
        match (earlier.len(), self.reader.tab) {
            (0, _) => self.tell("This is the first revision, so nothing has changed yet.", theme::MUTED),
            (1, Tab::Changes) => self.reader.open(Tab::Full),
            (_, Tab::Changes) => {
                let items = earlier.iter().map(|each| {
                    let about = format!("{:.8} · by {}", each.hash, list(&each.authors));
                    (Pick::Baseline(each.number), format!("Revision {}", each.number), about)
                });
                self.focus = Focus::Choosing(Menu::new("Show the changes since", items));
            }
            _ => self.reader.open(Tab::Changes),
        }
    }

    /// A comment that this tab does not show is found among the others.
    fn go_to_thread(&mut self, forward: bool, scene: &Scene) {
        if scene.session.review.comments.is_empty() {
            self.tell("There are no comments yet.", theme::MUTED);
        } else if !self.reader.step_to_thread(forward) {
            self.reader.open(Tab::Comments);
            self.reader.lay_out(&mut self.document, scene);
            self.reader.step_to_thread(forward);
        }
    }

    /// Resolves the thread at the cursor, or opens it again.
    fn resolve(&mut self, scene: &Scene, effects: &mut Effects) {
        let Target::Thread(comment) = self.reader.spot().target else {
            return self.tell("Move to a comment to resolve it: ] goes to the next.", theme::MUTED);
        };
        if self.may(Answer::Comment, scene) {
            let undo = scene.session.review.comment(comment).is_some_and(|root| root.resolved);
            effects.run(Command::Plan(PlanCommand::Resolve {
                session: scene.session.name.clone(),
                comment,
                undo,
            }));
        }
    }
}
