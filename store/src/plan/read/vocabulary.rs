//! The names that people give to sections and fields, in English and Spanish.

use super::phrase::Phrase;
use crate::plan::SectionKind;
use crate::risk::Risk;
use crate::text::among;

/// Names of the section that holds the steps, the surest first. The last group may be mere prose.
pub const STEPS: [&str; 3] = [
    "steps|step|implementation steps|plan steps|execution steps|detailed steps|proposed steps|step by step|\
     step by step plan|step by step implementation|pasos|pasos a seguir|pasos de implementacion",
    "plan|tasks|task list|task breakdown|todo|todos|to do|to dos|checklist|phases|milestones|action items|\
     action plan|work plan|implementation plan|execution plan|implementation tasks|implementation phases|\
     tareas|fases|etapas|plan de trabajo|plan de accion|plan de implementacion",
    "implementation|implementation details|implementation changes|implementation order|changes|key changes|\
     proposed changes|approach|recommended approach|plan of work|next steps|work|procedure|implementacion|\
     cambios|enfoque|procedimiento",
];

const SECTIONS: [(SectionKind, &str); 9] = [
    (
        SectionKind::Summary,
        "summary|overview|tl dr|tldr|abstract|description|executive summary|resumen|descripcion",
    ),
    (SectionKind::Goal, "goal|goals|objective|objectives|purpose|aim|outcome|objetivo|objetivos|meta|metas"),
    (
        SectionKind::Context,
        "context|background|problem|problem statement|motivation|current state|findings|contexto|antecedentes|problema",
    ),
    (
        SectionKind::Decisions,
        "decision|decisions|key decisions|design decisions|decision log|decisiones|decisiones clave|decisiones de diseno",
    ),
    (
        SectionKind::Questions,
        "question|questions|open questions|unresolved questions|clarifying questions|clarifications|preguntas|\
         preguntas abiertas|dudas",
    ),
    (SectionKind::Risks, "risk|risks|potential risks|known risks|risk assessment|concerns|riesgo|riesgos"),
    (
        SectionKind::Rollback,
        "rollback|roll back|rollback plan|rollback strategy|rollback steps|revert|undo|backout|reversion|\
         plan de reversion|marcha atras|vuelta atras",
    ),
    (
        SectionKind::Verification,
        "verification|verify|validation|validate|testing|tests|test|test plan|testing plan|testing strategy|\
         test strategy|test cases|checks|verification steps|verification plan|validation steps|how to verify|\
         how to test|acceptance|acceptance criteria|success criteria|definition of done|verificacion|\
         validacion|pruebas|plan de pruebas|comprobacion|comprobaciones|criterios de aceptacion",
    ),
    (
        SectionKind::Considerations,
        "considerations|further considerations|assumptions|constraints|trade offs|tradeoffs|notes|caveats|\
         edge cases|alternatives|alternatives considered|non goals|out of scope|consideraciones|supuestos|\
         restricciones|notas|alternativas|fuera de alcance",
    ),
];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Field {
    Files,
    Run,
    Check,
    Needs,
    Agent,
    Risk,
    Expected,
    Goal,
}

const FIELDS: [(Field, &str); 8] = [
    (
        Field::Files,
        "files|file|paths|path|touches|files to change|files to modify|files to create|files to edit|\
         files changed|files touched|files affected|affected files|new file|new files|archivos|archivo|\
         ficheros|fichero",
    ),
    (Field::Run, "run|command|commands|cmd|execute|exec|shell|ejecutar|ejecuta|comando|comandos"),
    (
        Field::Check,
        "check|checks|verify|verification|validate|validation|test|tests|phase check|comprobar|comprobacion|\
         verificar|verificacion|validar|validacion|prueba|pruebas",
    ),
    (
        Field::Needs,
        "after|needs|depends on|depends|dependencies|blocked by|despues de|despues del|depende de|depende del|tras",
    ),
    (Field::Agent, "agent|subagent|sub agent|agente"),
    (Field::Risk, "risk|risk level|riesgo"),
    (
        Field::Expected,
        "expected|expect|expects|expected output|expected result|output|result|esperado|resultado|salida",
    ),
    (Field::Goal, "goal|objective|objetivo|meta"),
];

/// Lower-case words without accents, numbering, punctuation, emoji or a remark in brackets.
pub fn key(name: &str) -> String {
    let name = numbering(name).map_or(name, |numbering| name.get(numbering.length..).unwrap_or_default());
    let fold = |character: char| match character {
        'á' => 'a',
        'é' => 'e',
        'í' => 'i',
        'ó' => 'o',
        'ú' | 'ü' => 'u',
        'ñ' => 'n',
        _ if character.is_alphanumeric() => character,
        _ => ' ',
    };
    let name = name.split('(').next().unwrap_or_default().to_lowercase();
    let folded: String =
        name.chars().filter(|each| !('\u{300}'..='\u{36f}').contains(each)).map(fold).collect();
    folded.split_whitespace().collect::<Vec<_>>().join(" ")
}

pub fn is_one_of(key: &str, names: &str) -> bool {
    names.split('|').any(|name| name == key)
}

pub fn has_word(text: &str, words: &str) -> bool {
    key(&text.replace('(', " ")).split(' ').any(|word| among(word, words))
}

/// "Risks and mitigations" is named by its first half.
pub fn section_key(title: &str) -> String {
    let title = title.to_lowercase();
    let end = [" and ", " & ", " y ", "/"].iter().filter_map(|joint| title.find(joint)).min();
    key(title.get(..end.unwrap_or(title.len())).unwrap_or_default())
}

pub fn section(title: &str) -> SectionKind {
    let key = section_key(title);
    if numbering(title).is_some_and(|numbering| numbering.noun.is_some()) {
        return SectionKind::Other;
    }
    let steps = STEPS.map(|names| (SectionKind::Steps, names));
    let found = steps.iter().chain(&SECTIONS).find(|(_, names)| is_one_of(&key, names));
    found.map_or(SectionKind::Other, |(kind, _)| *kind)
}

pub fn field_named(label: &str) -> Option<Field> {
    let key = key(label);
    FIELDS.iter().find(|(_, names)| is_one_of(&key, names)).map(|(field, _)| *field)
}

/// `Files: a.py` as the field and its value.
pub fn field(phrase: Phrase<'_>) -> Option<(Field, Phrase<'_>)> {
    let (label, value) = phrase.labelled().filter(|(label, _)| label.text.len() < 48)?;
    let field = field_named(label.text).filter(|_| !label.text.contains("~~"))?;
    // "Run (only on staging):" is an instruction that a person or the agent must weigh.
    (field != Field::Run || !label.text.contains('(') || label.text.ends_with("(s)"))
        .then_some((field, value))
}

pub fn risk(value: &str) -> Option<Risk> {
    key(value).split(' ').take(3).filter_map(level).max()
}

fn level(word: &str) -> Option<Risk> {
    let levels = [
        (Risk::Low, "low none minimal bajo baja"),
        (Risk::Medium, "medium med moderate medio media moderado"),
        (Risk::High, "high critical severe alto alta critico"),
    ];
    levels.iter().find(|(_, words)| among(word, words)).map(|(risk, _)| *risk)
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Noun {
    Step,
    Phase,
}

/// The `2.`, `1.3` or `Step 2:` that a title starts with.
pub struct Numbering<'a> {
    pub noun: Option<Noun>,
    pub number: &'a str,
    pub length: usize,
}

pub fn numbering(title: &str) -> Option<Numbering<'_>> {
    let words =
        title.trim_start_matches(|character: char| !character.is_ascii() && !character.is_alphanumeric());
    let words = words.trim_start();
    let (first, rest) = words.split_once(' ').unwrap_or((words, ""));
    let (noun, rest) = match first.to_lowercase() {
        word if among(&word, "step task paso tarea") => (Some(Noun::Step), rest),
        word if among(&word, "phase stage milestone part fase etapa parte hito") => (Some(Noun::Phase), rest),
        _ => (None, words),
    };
    let token = rest.split([' ', ':', ')', '—']).next()?;
    let number = token.trim_end_matches('.');
    let is_closed = token.ends_with('.') || rest.get(token.len()..)?.starts_with([':', ')']);
    let is_digits = number.starts_with(|first: char| first.is_ascii_digit())
        && number
            .chars()
            .all(|each| each.is_ascii_digit() || each == '.' || noun.is_some() && each.is_ascii_lowercase());
    let is_letter = among(number, "A B C D E F I II III IV V VI VII VIII IX X");
    let counts =
        (is_digits || is_letter) && (noun.is_some() || is_closed || is_digits && number.contains('.'));
    let after = rest.get(token.len()..)?.trim_start_matches([':', ')', ' ', '-', '–', '—']);
    counts.then_some(Numbering { noun, number, length: title.len() - after.len() })
}
