//! Gives a plan its diagrams: named, vetted, counted, and compared with the previous revision's.

use super::{Diagram, DiagramKind, Dropped, Purpose, engine, vet};
use crate::plan::read::shortened;
use crate::plan::{Badge, DiagramDraft, Lines, Plan, Settings, Warning};
use crate::text::{harmless, unix_lines};

const NODE_LIMIT: usize = 40;
const ID_LIMIT: usize = 48;
const EXPLANATION_LIMIT: usize = 2000;
/// Past this many, diagrams are not even listed as dropped.
const CANDIDATE_LIMIT: usize = 64;

pub struct Candidate {
    pub draft: DiagramDraft,
    pub lines: Option<Lines>,
}

impl Plan {
    /// Those beside the text come first, so that a fence never takes an id that the model chose.
    pub(in crate::plan) fn admit_diagrams(
        &mut self,
        mut candidates: Vec<Candidate>,
        previous: Option<&Self>,
        settings: &Settings,
    ) {
        let before = previous.map_or(&[][..], |previous| &previous.diagrams);
        if candidates.len() > CANDIDATE_LIMIT {
            self.warnings.push(Warning {
                line: None,
                text: format!("only the first {CANDIDATE_LIMIT} diagrams were read"),
            });
            candidates.truncate(CANDIDATE_LIMIT);
        }
        let sources: Vec<String> =
            candidates.iter().map(|candidate| unfenced(&candidate.draft.mermaid)).collect();
        let is_kept_fence = |old: &&Diagram| old.lines.is_some() && sources.contains(&old.source);
        let kept_fences: Vec<&Diagram> = before.iter().filter(is_kept_fence).collect();
        for (candidate, source) in candidates.into_iter().zip(sources) {
            if candidate.lines.is_some() && self.diagrams.iter().any(|diagram| diagram.source == source) {
                continue;
            }
            let id = self.id_for(&candidate, &source, &kept_fences);
            let room = match settings.max_diagrams {
                _ if !settings.diagrams => Err("diagrams are turned off (plan.diagrams)".to_owned()),
                most if self.diagrams.len() >= most => {
                    Err(format!("the limit is {most} for one plan (plan.max_diagrams)"))
                }
                _ => Ok(()),
            };
            match room.and_then(|()| candidate.vetted(&id, source)) {
                Ok(mut diagram) => {
                    diagram.status =
                        Badge::between(before.iter().find(|old| old.id == id), &diagram, Diagram::content);
                    if diagram.lines.is_none() && diagram.content().iter().any(|part| harmless(part) != *part)
                    {
                        self.warnings.push(Warning {
                            line: None,
                            text: format!("diagram {id} has hidden characters"),
                        });
                    }
                    self.diagrams.push(diagram);
                }
                Err(reason) => self.dropped.push(Dropped { id, reason }),
            }
        }
        self.removed = before.iter().map(|old| old.id.clone()).filter(|id| !self.has_diagram(id)).collect();
    }

    fn has_diagram(&self, id: &str) -> bool {
        let ids = self
            .diagrams
            .iter()
            .map(|diagram| &diagram.id)
            .chain(self.dropped.iter().map(|dropped| &dropped.id));
        ids.into_iter().any(|taken| taken.eq_ignore_ascii_case(id))
    }

    /// A fence is named for its heading, and keeps its id for as long as its source stays the same.
    fn id_for(&self, candidate: &Candidate, source: &str, kept_fences: &[&Diagram]) -> String {
        let kept_fences = if candidate.lines.is_some() { kept_fences } else { &[] };
        let own = kept_fences.iter().find(|old| old.source == source).map(|old| old.id.clone());
        let title = own_title(source).unwrap_or(&candidate.draft.title).to_lowercase();
        let name = [&candidate.draft.id, &title]
            .into_iter()
            .map(|name| file_name(name))
            .find(|name| !name.is_empty());
        let name = name.unwrap_or_else(|| "diagram".to_owned());
        let numbered = (2..).map(|number| format!("{name:.width$}-{number}", width = ID_LIMIT - 4));
        let fresh = [name.clone()]
            .into_iter()
            .chain(numbered)
            .filter(|id| kept_fences.iter().all(|old| old.id != *id));
        own.into_iter().chain(fresh).find(|id| !self.has_diagram(id)).unwrap_or_default()
    }
}

impl Candidate {
    fn vetted(self, id: &str, source: String) -> Result<Diagram, String> {
        let kind = vet::vet(&source)?;
        if self.draft.explanation.chars().count() > EXPLANATION_LIMIT {
            return Err("its explanation is over the limit of 2,000 characters".to_owned());
        }
        let error = match engine::count_nodes(&source) {
            Ok(nodes) if nodes > NODE_LIMIT => {
                return Err(format!("it has {nodes} nodes and the limit is {NODE_LIMIT}; split it"));
            }
            counted => counted.err(),
        };
        let DiagramDraft { title, explanation, section, purpose, .. } = self.draft;
        let (given, own) = (Some(title.trim()).filter(|title| !title.is_empty()), own_title(&source));
        let title = shortened(if self.lines.is_some() { own.or(given) } else { given.or(own) }.unwrap_or(id));
        let stated = Purpose::ALL
            .into_iter()
            .find(|each| purpose.as_ref().is_some_and(|name| name.trim().eq_ignore_ascii_case(each.name())));
        Ok(Diagram {
            id: id.to_owned(),
            purpose: stated.unwrap_or_else(|| inferred(kind, &title)),
            title,
            explanation: unix_lines(explanation.trim()),
            section: section
                .map(|section| shortened(section.trim_start_matches(['#', ' '])))
                .filter(|section| !section.is_empty()),
            kind,
            source,
            error,
            status: Badge::New,
            lines: self.lines,
            drawn: Default::default(),
        })
    }
}

fn inferred(kind: DiagramKind, title: &str) -> Purpose {
    let title = title.to_lowercase();
    match kind {
        DiagramKind::Flowchart if title.contains("overview") => Purpose::Overview,
        DiagramKind::Flowchart if title.contains("architect") => Purpose::Architecture,
        DiagramKind::Flowchart if title.contains("component") => Purpose::Components,
        DiagramKind::Flowchart | DiagramKind::Journey => Purpose::Flow,
        DiagramKind::Sequence => Purpose::Sequence,
        DiagramKind::State => Purpose::State,
        DiagramKind::Er => Purpose::Data,
        DiagramKind::Class => Purpose::Components,
        DiagramKind::Mindmap => Purpose::Overview,
        DiagramKind::Gantt | DiagramKind::Timeline => Purpose::Other,
    }
}

/// Models often put the fence into the argument too, or escape its line ends twice.
fn unfenced(source: &str) -> String {
    let source = unix_lines(source.trim_start_matches('\u{feff}').trim());
    let source = if source.contains('\n') { source } else { source.replace("\\n", "\n") };
    let inside = source
        .strip_prefix("```")
        .and_then(|rest| rest.split_once('\n'))
        .map(|(_, rest)| rest.trim_end_matches('`'));
    inside.unwrap_or(&source).trim().to_owned()
}

fn own_title(source: &str) -> Option<&str> {
    let front = if source.starts_with("---") { "title:" } else { "title " };
    let title = source.lines().take(4).find_map(|line| line.trim().strip_prefix(front))?;
    Some(title.trim_matches([' ', '"', '\''])).filter(|title| title.starts_with(char::is_alphanumeric))
}

fn file_name(name: &str) -> String {
    let words =
        name.split(|each: char| !each.is_ascii_alphanumeric() && each != '_').filter(|word| !word.is_empty());
    format!("{:.ID_LIMIT$}", words.collect::<Vec<_>>().join("-")).trim_end_matches('-').to_owned()
}
