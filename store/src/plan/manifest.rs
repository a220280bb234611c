//! The plan as scripts read it, and as the model is told about it.

use serde_json::{Value, json};

use super::{Badge, Diagram, Plan, Step};

const VERSION: u32 = 1;

impl Plan {
    pub fn manifest(&self, revision: u32) -> Value {
        let steps: Vec<Value> =
            self.steps.iter().zip(1..).map(|(step, number)| self.entry(step, number)).collect();
        let phases = self.phases.iter().filter(|phase| !phase.implicit);
        let phases =
            phases.map(|phase| json!({"title": phase.title, "goal": phase.goal, "checks": phase.checks}));
        json!({
            "version": VERSION,
            "revision": revision,
            "hash": self.hash,
            "title": self.title,
            "summary": self.summary,
            "confidence": self.confidence,
            "scope": self.scope,
            "goals": self.goals,
            "phases": phases.collect::<Vec<_>>(),
            "steps": steps,
            "waves": self.waves(),
            "verification": self.verification,
            "questions": self.questions,
            "decisions": self.decisions,
            "risks": self.risks,
            "rollback": self.rollback,
            "considerations": self.considerations,
            "sections": self.sections,
            "diagrams": self.diagrams,
            "dropped": self.dropped,
            "removed": self.removed,
            "removed_steps": self.removed_steps,
            "warnings": self.warnings.iter().map(ToString::to_string).collect::<Vec<_>>(),
        })
    }

    fn entry(&self, step: &Step, number: usize) -> Value {
        let phase = self.phases.get(step.phase).filter(|phase| !phase.implicit);
        json!({
            "number": number,
            "title": step.title,
            "summary": step.summary,
            "phase": phase.map(|phase| &phase.title),
            "needs": step.needs,
            "files": step.files,
            "run": step.run,
            "checks": step.checks,
            "agent": step.agent,
            "risk": step.risk,
            "status": step.status,
            "lines": step.lines,
        })
    }

    /// For the model that drafted it: what became of each diagram, and what was not understood.
    pub fn report(&self) -> String {
        let kept = self.diagrams.iter().map(|Diagram { id, status, error, .. }| match (error, status) {
            (Some(error), _) => {
                format!("Diagram {id} has a syntax error, so reviewers see its source: {error}")
            }
            (None, Badge::New) => format!("Diagram {id} was accepted (new)."),
            (None, Badge::Updated) => format!("Diagram {id} was accepted (updated)."),
            (None, Badge::Unchanged) => format!("Diagram {id} was accepted (unchanged)."),
        });
        let dropped =
            self.dropped.iter().map(|each| format!("Diagram {} was dropped: {}.", each.id, each.reason));
        let removed =
            self.removed.iter().map(|id| format!("Diagram {id} was removed: this revision lacks it."));
        let warnings = self.warnings.iter().map(|warning| format!("Reviewers see a warning: {warning}"));
        kept.chain(dropped).chain(removed).chain(warnings).collect::<Vec<_>>().join("\n")
    }
}
