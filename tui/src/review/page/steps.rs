//! The steps as a stepper: phase by phase, with what runs beside what.

use countersign_store::plan::{Phase, Step};
use countersign_store::risk;
use countersign_store::text::{count, list};
use ratatui_core::text::{Line, Span};

use super::{Page, Spot, Target, dotted, muted, risk_label};
use crate::review::document::{Document, is_one_file};
use crate::{markdown, theme};

const RAIL: &str = "│    ";

impl Page {
    pub fn steps(&mut self, document: &Document) {
        let (plan, waves) = (&document.plan, document.plan.waves());
        let order = waves.iter().map(|wave| wave.iter().map(usize::to_string).collect::<Vec<_>>().join("+"));
        let size = muted(format!("{} in {}", count(plan.steps.len(), "step"), count(waves.len(), "wave")));
        let order = Span::raw(order.collect::<Vec<_>>().join(" → "));
        let fits = size.width() + 2 + order.width() <= self.width;
        self.item("", [size].into_iter().chain(fits.then(|| [muted(": "), order]).into_iter().flatten()));
        let numbered: Vec<(usize, &Step)> = (1..).zip(&plan.steps).collect();
        for steps in numbered.chunk_by(|(_, one), (_, next)| one.phase == next.phase) {
            let phase = steps.first().and_then(|(_, step)| plan.phases.get(step.phase));
            phase.into_iter().filter(|phase| !phase.implicit).for_each(|phase| self.phase(phase));
            for &(number, step) in steps {
                self.gap();
                self.step(number, step, &waves, document);
            }
            for check in phase.iter().flat_map(|phase| &phase.checks) {
                self.gap();
                self.text("When the phase ends", theme::MUTED);
                self.command("", check);
            }
        }
        for title in &plan.removed_steps {
            self.gap();
            self.item("✕ ", [Span::styled(title, theme::STRUCK), Span::styled(" · removed", theme::REMOVED)]);
        }
    }

    fn phase(&mut self, phase: &Phase) {
        self.gap();
        self.text(&phase.title, theme::TITLE);
        if !phase.goal.is_empty() {
            self.text(&phase.goal, theme::MUTED);
        }
    }

    fn step(&mut self, number: usize, step: &Step, waves: &[Vec<usize>], document: &Document) {
        let line = *step.lines.start();
        self.spot = Spot::at(line, Target::Source);
        let title =
            [Span::styled(format!("○ {number:<2} "), theme::PLAN), Span::styled(&step.title, theme::STRONG)];
        self.hang(&Line::from_iter(title), &muted(RAIL).into());
        let badges = dotted(document.badge(step.status).into_iter().chain([risk_label(step.risk)]));
        if !self.remark(self.lines.len() - 1, &badges) {
            self.on_rail(badges);
        }
        if !step.summary.is_empty() {
            self.on_rail(markdown::restyled(&step.summary, &step.detail));
        }
        self.on_rail(dotted(timing(number, step, waves).into_iter().map(muted)));
        for path in &step.files {
            let target = if is_one_file(path) { Target::File(path.clone()) } else { Target::Source };
            self.spot = Spot::at(line, target);
            self.on_rail(dotted([
                Span::styled(path.clone(), theme::LINK),
                risk_label(risk::of(path, false)),
            ]));
        }
        self.spot = Spot::at(line, Target::Source);
        step.run.iter().for_each(|command| self.command(RAIL, command));
        step.checks.iter().for_each(|command| self.command(&format!("{RAIL}check "), command));
    }

    fn on_rail<'a>(&mut self, text: impl IntoIterator<Item = Span<'a>>) {
        self.hang(&std::iter::once(muted(RAIL)).chain(text).collect(), &muted(RAIL).into());
    }
}

/// "wave 2", "after 1", "runs beside 3", and who does it.
fn timing(number: usize, step: &Step, waves: &[Vec<usize>]) -> Vec<String> {
    /// Past this many, steps that run together are counted and not named.
    const NAMED: usize = 6;
    let Some((place, wave)) = (1..).zip(waves).find(|(_, wave)| wave.contains(&number)) else {
        return Vec::new();
    };
    let beside = match wave.len() - 1 {
        0 => None,
        1..=NAMED => Some(list(wave.iter().filter(|other| **other != number))),
        others => Some(format!("{others} others")),
    };
    let parts = [
        Some(format!("wave {place}")),
        (!step.needs.is_empty()).then(|| format!("after {}", list(&step.needs))),
        beside.map(|beside| format!("runs beside {beside}")),
        step.agent.as_ref().map(|agent| format!("agent: {agent}")),
    ];
    parts.into_iter().flatten().collect()
}
