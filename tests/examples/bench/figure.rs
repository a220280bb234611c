//! What a case measured, at each of two sizes, and the table that shows it.

#[derive(Clone, Copy, PartialEq)]
pub enum Size {
    Small,
    Large,
}

impl Size {
    pub fn of(self, large: usize) -> usize {
        match self {
            Self::Small => large / 10,
            Self::Large => large,
        }
    }
}

pub struct Figure {
    /// With its unit.
    what: String,
    value: f64,
    goal: Option<f64>,
}

impl Figure {
    pub fn new(what: impl Into<String>, value: f64) -> Self {
        Self { what: what.into(), value, goal: None }
    }

    pub fn under(self, goal: f64) -> Self {
        Self { goal: Some(goal), ..self }
    }
}

/// A goal is met only if it is at both sizes.
pub fn print(case: &str, small: &[Figure], large: &[Figure]) {
    println!("| **{case}** | | | | |");
    for (small, Figure { what, value, goal }) in small.iter().zip(large) {
        let (goal, verdict) = goal.map_or_else(Default::default, |goal| {
            (format!("< {goal}"), if small.value.max(*value) < goal { "met" } else { "**missed**" })
        });
        println!("| {what} | {} | {} | {goal} | {verdict} |", rounded(small.value), rounded(*value));
    }
}

fn rounded(value: f64) -> String {
    let decimals = usize::from(value < 100.0) + usize::from(value < 10.0);
    format!("{value:.decimals$}")
}
