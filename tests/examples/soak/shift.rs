//! A few sessions, and people who do whatever each seems to need, all at once.

use std::cell::{Cell, RefCell};
use std::fs;

use countersign_tests::{Folder, Person, Reply, Team, eventually};
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use serde_json::Value;

use crate::books::{self, Deed, Totals};

pub struct Shift {
    /// Commands count themselves in its `tally`, and hang only while it has no `calm`.
    desk: Folder,
    /// Two share the project's folder, and one has a worktree.
    sessions: [String; 3],
    dice: RefCell<StdRng>,
    marks: Cell<u32>,
    acknowledged: RefCell<Vec<(String, Deed)>>,
}

impl Shift {
    pub async fn begin(team: &Team, desk: &Folder, number: u32, seed: u64) -> Self {
        let sessions = ["a", "b", "c"].map(|letter| format!("{letter}{number}"));
        for (session, options) in sessions.iter().zip(["", "--mode build", "--mode build --worktree"]) {
            team.alice.does(&format!("session new {session} {options}")).await;
        }
        desk.write("tally", "");
        _ = fs::remove_file(desk.path.join("calm"));
        let dice = StdRng::seed_from_u64(seed).into();
        Self { desk: desk.clone(), sessions, dice, marks: Cell::new(0), acknowledged: RefCell::default() }
    }

    /// Never ends.
    pub async fn work(&self, team: &Team) {
        let client = async |person| loop {
            self.act(team, person, &self.sessions[self.roll(self.sessions.len())]).await;
        };
        tokio::join!(client(&team.alice), client(&team.bob), client(&team.bob));
    }

    pub fn calm_down(&self) {
        self.desk.write("calm", "");
    }

    /// Every session must finish what it had begun, and then run one more plan.
    pub async fn finish(self, team: &Team, totals: &mut Totals) {
        self.wind_down(team).await;
        for session in &self.sessions {
            let revision = team.alice.submit(session, &self.plan(team, "Last")).await["revision"].clone();
            team.rita.does(&format!("plan approve {session} --rev {revision}")).await;
            self.wind_down(team).await;
            let runs = team.vic.settled(session).await["runs"].clone();
            assert_eq!(runs.as_array().unwrap().last().unwrap()["status"], "completed", "{runs:#}");
        }
        let tally = self.desk.read("tally");
        for session in &self.sessions {
            let log = team.vic.does(&format!("session log {session} --json")).await;
            let acknowledged = self.acknowledged.borrow();
            let own = acknowledged.iter().filter(|(of, _)| of == session).map(|(_, deed)| deed);
            books::check(&log, own, &tally, totals);
        }
    }

    async fn wind_down(&self, team: &Team) {
        eventually("every session has finished its work", async || {
            let mut finished = true;
            for session in &self.sessions {
                let view = team.alice.json(&format!("session show {session}")).await;
                if let Some(question) = view["questions"].get(0) {
                    self.answer(&team.alice, session, question, "retry").await;
                }
                finished &= view["state"] != "working" && view["questions"].get(0).is_none();
            }
            finished
        })
        .await;
    }

    async fn act(&self, team: &Team, person: &Person, session: &str) {
        let view = person.json(&format!("session show {session}")).await;
        let (mark, revision) = (self.mark("said"), &view["plan"]["revision"]);
        let (pending, idle) = (view["plan"]["status"] == "pending", view["state"] == "idle");
        let (line, input, deed) = match (view["questions"].get(0), self.roll(8)) {
            (Some(question), 0..5) => return self.answer(person, session, question, "retry").await,
            (Some(question), _) => return self.answer(person, session, question, "skip").await,
            (None, 0..4) if pending => {
                let deed = Deed::Approved(person.name.clone(), revision.to_string());
                (format!("plan approve {session} --rev {revision}"), String::new(), deed)
            }
            (None, _) if pending => {
                (format!("plan comment {session} --rev {revision} -"), mark.clone(), Deed::Wrote(mark))
            }
            (None, 0..5) if idle => {
                (format!("plan submit {session}"), self.plan(team, &mark), Deed::Wrote(mark))
            }
            (None, roll) if idle || roll == 0 => {
                team.model.when(&mark, Reply::bash(&self.command(&self.mark("call"))));
                (format!("ask {session} -"), mark.clone(), Deed::Wrote(mark))
            }
            (None, _) => (format!("say {session} -"), mark.clone(), Deed::Wrote(mark)),
        };
        self.attempt(person, session, &line, input, deed).await;
    }

    async fn answer(&self, person: &Person, session: &str, question: &Value, choice: &str) {
        let (id, action) =
            (&question["id"], if question["actions"][0] == "allow" { "allow" } else { choice });
        let deed = Deed::Answered(id.to_string(), action.to_owned());
        self.attempt(person, session, &format!("answer {session} {id} {action}"), String::new(), deed).await;
    }

    /// Losing a race is the only excuse for a failure.
    async fn attempt(&self, person: &Person, session: &str, line: &str, input: String, deed: Deed) {
        let output = person.pipe(line, input).await;
        if output.status != Some(3) && !output.succeeds().contains("already approved") {
            self.acknowledged.borrow_mut().push((session.to_owned(), deed));
        }
    }

    /// Two commands side by side, then a turn of the agent, then a check.
    fn plan(&self, team: &Team, title: &str) -> String {
        let [first, second, third] = ["step"; 3].map(|kind| self.mark(kind));
        team.model.when(&format!("({third})"), Reply::bash(&self.command(&self.mark("call"))));
        let (one, two) = (self.command(&first), self.command(&second));
        format!(
            "# {title}\n## Steps\n1. **{first}**\n   - Run: `{one}; echo {first} > last.txt`\n   - Files: `last.txt`\n\
             2. **{second}** *(after nothing)*\n   - Run: `{two}`\n3. **Think** - It over ({third}). *(after 1, 2)*\n\
             ## Verification\n- Check: `true`\n"
        )
    }

    /// It counts itself, starts a process that tries to get away, and now and then waits to be killed.
    fn command(&self, mark: &str) -> String {
        let (desk, seconds) = (self.desk.path.display(), if self.roll(6) == 0 { "600" } else { "0.03" });
        format!("echo {mark} >> {desk}/tally; setsid sleep 600 & test -e {desk}/calm || sleep {seconds}")
    }

    /// A word that is part of no other.
    fn mark(&self, kind: &str) -> String {
        self.marks.update(|marks| marks + 1);
        format!("{kind}{:06}", self.marks.get())
    }

    fn roll(&self, sides: usize) -> usize {
        self.dice.borrow_mut().random_range(0..sides)
    }
}
