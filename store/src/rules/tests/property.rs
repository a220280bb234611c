//! Random commands, results, settings and crashes, against what must always hold.
//! `STORIES=20000 cargo test random_stories` runs it for longer.

use std::collections::HashSet;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::server::Files;
use super::*;
use crate::Autonomy;
use crate::event::{Event, QuestionEvent, ReviewEvent, RunEvent, SessionEvent, TurnEvent};
use crate::permission::Access;
use crate::rules::Report;
use crate::session::{About, Work};

const BUSY: &str = "# Busy\n## Steps\n### One\n- Check: `touch phase`\n\n1. **A**\n   - Files: `greet.txt`\n\
                    2. **B** *(after nothing)*\n   - Check: `touch b`\n3. **C** *(after nothing)*\n   - Run: `false`\n\
                    ### Two\n4. **D** *(after 1, 2)*\n## Verification\n- `false`\n";
const PLANS: [&str; 6] = [COUNT, EDIT, CHECKED, PHASES, BUSY, "# No steps\nJust do it.\n"];

/// What happens, who does it, and a number for whatever else is to be chosen.
type Move = (u8, usize, usize);

fn pick<T: Clone>(items: &[T], choice: usize) -> T {
    items[choice % items.len()].clone()
}

impl Team {
    fn play(&mut self, (what, who, choice): Move) {
        let member = pick(&["alice", "bob"], who);
        let anyone = pick(&["alice", "bob", "rita", "ravi", "console"], who);
        let (latest, plan) = (self.latest(), pick(&PLANS, choice));
        let stale = RevisionNumber(latest.0.saturating_sub(u32::from(choice % 7 == 0)));
        match what {
            0..=3 => _ = self.by(member, |rules, me| rules.prompt(me, "go on")),
            4 => _ = self.by(anyone, |rules, me| rules.discuss(me, "why?")),
            5 => _ = self.by(member, |rules, me| rules.command(me, "touch own")),
            6..=7 => _ = self.mode(member, pick(&[Mode::Plan, Mode::Build], choice)),
            8..=11 => _ = self.by(member, |rules, me| rules.submit(me, submission(plan), None)),
            12..=19 => {
                let medium = Choices { autonomy: Some(Autonomy::Medium), ..Choices::default() };
                let choices =
                    pick(&[Choices::default(), Choices::default(), hold(), note("careful"), medium], choice);
                _ = self.by(anyone, |rules, me| rules.approve(me, stale, choices));
            }
            20 => _ = self.by(anyone, |rules, me| rules.unapprove(me, stale)),
            21 => _ = self.by(anyone, |rules, me| rules.add_context(me, stale, "more")),
            22 => _ = self.by(anyone, |rules, me| rules.skip(me, stale)),
            23..=24 => {
                _ = self
                    .by(anyone, |rules, me| rules.start_run(me, &pick(&[vec![], vec!["a".into()]], choice)))
            }
            25 => {
                _ = self.by(anyone, |rules, me| {
                    if choice % 2 == 0 { rules.stop_run(me) } else { rules.stop(me).map(drop) }
                })
            }
            26 => {
                _ = self.by(member, |rules, me| {
                    if choice % 2 == 0 {
                        rules.validate(me)
                    } else {
                        rules.audit(me, String::new(), String::new())
                    }
                })
            }
            27 => self.crash(),
            28 => {
                self.policy = Self::under(pick(&[1, 1, 1, 2], who), choice % 4 != 0).policy;
                self.policy.review.required = choice % 5 == 0;
                self.policy.has_model = choice % 13 != 0;
                self.decide(|_| ());
            }
            29 => self.fail(choice),
            30..=39 => self.answer_any(anyone, choice),
            _ if self.server.running.is_empty() => {}
            _ => {
                let (write, read) = (("write_file", "greet.txt"), ("read_file", "a"));
                let others = [
                    ("bash", "touch a"),
                    ("bash", "false"),
                    ("deviate", "b"),
                    ("ask_user", "?"),
                    ("exit_plan", plan),
                ];
                match choice / 6 % 4 {
                    0 => self.model(&[read, read, write]),
                    1 => self.model(&[pick(&others, choice / 24), write]),
                    _ => {}
                }
                self.finish(who % self.server.running.len());
                self.server.script.clear();
            }
        }
    }

    fn answer_any(&mut self, name: &str, choice: usize) {
        let open = &self.session.questions.open;
        let Some(question) = open.get(choice % open.len().max(1)).cloned() else { return };
        let proposed = question.proposal.as_ref().map(|answer| answer.action);
        let action = proposed.unwrap_or(pick(question.kind.actions(), choice / 4));
        let text = if action.needs_text() || choice.is_multiple_of(11) { "so" } else { "" };
        _ = self.by(name, |rules, me| rules.answer(me, question.id, action, text));
    }

    fn fail(&mut self, choice: usize) {
        let (index, reason) = (choice % self.server.running.len().max(1), "it broke".to_owned());
        let report = match self.server.running.get(index) {
            Some((Work::Think(thread), ..)) => Report::TurnFailed { thread: *thread, reason },
            Some((Work::Snapshot, ..)) => Report::SnapshotFailed { reason },
            Some((Work::Rollback { .. }, ..)) => Report::RolledBack(Err(reason)),
            _ => return,
        };
        self.server.running.remove(index);
        self.decide(|decision| decision.report(report));
    }

    fn assert_signed(&self, entries: &[Entry]) {
        let rules = self.policy.review;
        for entry in entries {
            if let Event::Review(ReviewEvent::PlanApproved { revision, approvers, .. }) = &entry.event {
                let revision = self.session.review.revision(*revision).unwrap();
                assert!(approvers.iter().collect::<HashSet<_>>().len() >= rules.approvals.get() as usize);
                for name in approvers {
                    assert!(revision.approvers().contains(name));
                    assert!(rules.author_may_approve || !revision.authors.contains(name));
                    assert!(!rules.two_person() || name.as_str() != "console");
                }
            }
        }
    }

    fn assert_sound(&self) {
        let session = &self.session;
        for run in &session.runs {
            assert_eq!(session.review.revision(run.revision).unwrap().status, PlanStatus::Approved);
        }
        assert!(session.runs.iter().rev().skip(1).all(|run| run.finished()));
        assert!(session.review.revisions.iter().all(|revision| !revision.authors.is_empty()));
        if session.mode == Mode::Plan {
            assert_eq!([ThreadId::Main, ThreadId::Shell].map(|id| session.access(id)), [Access::Read; 2]);
        }
        if session.state() != State::Working {
            assert_eq!(session.ledger.baseline, None);
            let asked =
                |about: &dyn Fn(&About) -> bool| session.questions.open.iter().any(|each| about(&each.about));
            assert!(session.active_run().is_none() || asked(&|_| true), "a run with nothing to do");
            for id in session.threads.iter().filter(|thread| thread.busy()).map(|thread| thread.id) {
                assert!(
                    asked(&|about| matches!(about, About::Call { thread, .. } if *thread == id)),
                    "{id:?} hangs"
                );
            }
        }
        for question in &session.questions.open {
            assert!(!question.belongs_to_run() || session.run().is_some_and(|run| !run.finished()));
        }
    }

    fn assert_happened_once(&self) {
        let mut revisions = HashSet::new();
        for entry in &self.log {
            if let Event::Run(RunEvent::RunStarted { revision }) = entry.event {
                assert!(revisions.insert(revision), "revision {revision} ran twice");
            }
        }
        // A call begins again only when a person has answered a question about it, or if it only reads.
        let asked = |work: &Work| {
            self.log.iter().any(|entry| match (&entry.event, work) {
                (Event::Question(QuestionEvent::Asked { question }), Work::Call(thread, call)) => {
                    question.about == About::Call { thread: *thread, call: call.clone() }
                }
                (Event::Turn(TurnEvent::Replied { reply, .. }), Work::Call(_, id)) => {
                    reply.calls().any(|call| call.id == *id && call.only_reads())
                }
                _ => false,
            })
        };
        let mut calls = HashSet::new();
        for work in self.server.begun.iter().filter(|work| matches!(work, Work::Call(..))) {
            assert!(calls.insert(work) || asked(work), "{work:?} began twice");
        }
    }

    /// Unless people were told that a snapshot failed.
    fn assert_all_is_in_the_ledger(&self) {
        let warned = |entry: &Entry| matches!(&entry.event, Event::Session(SessionEvent::Notice { text }) if text.contains("ledger"));
        let mut files = Files::new();
        for change in self.session.ledger.changes() {
            server::put(&mut files, &change.path, change.after.as_ref());
        }
        assert!(files == self.server.files || self.log.iter().any(warned));
    }

    fn assert_replays(&self) {
        let mut replayed = Session::begin(&self.log[0]).unwrap();
        for entry in &self.log[1..] {
            let read: Entry = serde_json::from_str(&serde_json::to_string(entry).unwrap()).unwrap();
            assert_eq!(&read, entry);
            replayed.apply(&read);
        }
        assert_eq!(replayed, self.session);
        assert_eq!(
            serde_json::from_str::<Session>(&serde_json::to_string(&replayed).unwrap()).unwrap(),
            replayed
        );
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: std::env::var("STORIES").map_or(200, |count| count.parse().unwrap()),
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn random_stories_keep_the_rules(
        rules in prop::sample::select(vec![(1, true), (1, true), (1, false), (2, true), (2, false)]),
        moves in prop::collection::vec((0..100_u8, 0..60_usize, 0..10_000_usize), 0..250),
    ) {
        let mut team = Team::under(rules.0, rules.1);
        team.server.project_checks = vec!["touch own-check".to_owned()];
        for each in moves {
            let (before, mode) = (team.log.len(), team.session.mode);
            team.play(each);
            team.assert_signed(&team.log[before..]);
            team.assert_sound();
            if team.policy.review.runs_only() {
                assert_eq!(team.session.mode, Mode::Plan);
            } else if (mode, team.session.mode) == (Mode::Build, Mode::Plan) {
                let of_a_run = |work: &Work| matches!(work, Work::Command(_) | Work::Call(ThreadId::Step(_), _));
                assert!(!team.session.work().iter().any(of_a_run), "a run writes in plan mode");
            }
        }
        team.assert_replays();
        team.settle();
        team.assert_sound();
        team.by("alice", |rules, me| rules.stop(me)).unwrap();
        team.settle();
        assert!(!team.session.needs_folder() && team.session.questions.open.is_empty());
        team.assert_happened_once();
        team.assert_all_is_in_the_ledger();
    }
}
