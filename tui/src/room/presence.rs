//! Who is in a session, and what they are doing.

use std::cmp::Reverse;

use countersign_store::UserName;
use ratatui_core::text::{Line, Span};

use crate::palette::Palette;
use crate::theme;

/// So many names come before what anyone is doing.
const NAMED: usize = 3;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Presence {
    pub name: UserName,
    pub activity: Activity,
}

/// Ordered by interest: of a person's several terminals, the greatest speaks for them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Activity {
    #[default]
    Watching,
    ReadingChanges,
    ReadingPlan,
    Answering,
    Typing,
    Commenting,
    EditingPlan,
    Deciding,
}

impl Activity {
    fn words(self) -> Option<&'static str> {
        Some(match self {
            Self::Watching => return None,
            Self::ReadingChanges => "reading the changes",
            Self::ReadingPlan => "reading the plan",
            Self::Answering => "answering",
            Self::Typing => "typing…",
            Self::Commenting => "commenting",
            Self::EditingPlan => "editing the plan",
            Self::Deciding => "deciding",
        })
    }
}

impl Presence {
    /// `● alice  ● bob (reading the plan)`, the busiest first, and as many as fit in `width`.
    pub fn line(present: &[Self], me: &UserName, palette: Palette, width: usize) -> Line<'static> {
        let mut people: Vec<&Self> = present.iter().collect();
        people.sort_by_key(|person| Reverse(person.doing(me).map(|_| person.activity)));
        let mut line = Line::default();
        for (index, person) in people.iter().enumerate() {
            let gap = if index == 0 { "" } else { "  " };
            let name = Span::styled(format!("{gap}● {}", person.name), palette.style(person.name.as_str()));
            let left = people.len() - index;
            let room = width.saturating_sub(line.width() + if left > 1 { "  +99".len() } else { 0 });
            if name.width() > room {
                line.push_span(Span::styled(format!("{gap}+{left}"), theme::MUTED));
                break;
            }
            let doing = person.doing(me).map(|words| Span::styled(format!(" ({words})"), theme::MUTED));
            let next = people.iter().skip(index + 1).take(NAMED - 1);
            let spared: usize = next.map(|other| "  ● ".chars().count() + other.name.as_str().len()).sum();
            let room = room.min(width.saturating_sub(line.width() + spared));
            let doing = doing.filter(|doing| name.width() + doing.width() <= room);
            line.spans.extend([name].into_iter().chain(doing));
        }
        line
    }

    fn doing(&self, me: &UserName) -> Option<&'static str> {
        self.activity.words().filter(|_| self.name != *me)
    }
}
