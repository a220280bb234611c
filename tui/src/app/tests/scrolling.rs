//! A long transcript, of which a viewer holds only a part.

use super::*;

const HOME: &str = "\x1b[H";
const END: &str = "\x1b[F";
const PAGE_UP: &str = "\x1b[5~";
const PAGE_DOWN: &str = "\x1b[6~";

/// Presses the key and fetches what is asked for. Gives the screen, and how many entries were fetched.
fn turn_page(it: &mut Sitting, key: &str) -> (String, usize) {
    let (shown, mut fetched) = (it.press(key).shown(), 0);
    for errand in it.app.take_errands() {
        let Errand::Page(range) = errand else { continue };
        let page: Vec<Entry> = it.log.iter().filter(|entry| range.contains(&entry.seq)).cloned().collect();
        fetched += page.len();
        it.app.add_page(range, &page);
    }
    (shown, fetched)
}

#[test]
fn a_long_way_back_forgets_the_end_and_the_way_down_misses_nothing() {
    const LINES: usize = 3000;
    let mut it = Sitting::new("alice", 40, 100);
    (0..LINES).for_each(|n| it.meanwhile("bob", |rules, bob| rules.say(bob, &format!("<{n}>")).unwrap()));
    (0..100).for_each(|_| _ = turn_page(&mut it, PAGE_UP));
    let (mut seen, mut fetched) = (it.shown(), 0);
    it.meanwhile("bob", |rules, bob| rules.say(bob, "the latest").unwrap());

    for _ in 0..100 {
        let (shown, entries) = turn_page(&mut it, PAGE_DOWN);
        (seen, fetched) = (seen + &shown, fetched + entries);
    }

    assert!(fetched > 0, "everything was kept");
    assert_eq!((0..LINES).find(|n| !seen.contains(&format!("<{n}>"))), None);
    it.meanwhile("bob", |rules, bob| rules.say(bob, "following again").unwrap());
    it.shows("following again");
}

#[test]
fn scrolling_back_fetches_earlier_pages_and_holds_still() {
    let mut it = Sitting::new("alice", 80, 24);
    (0..700).for_each(|n| it.meanwhile("bob", |rules, bob| rules.say(bob, &format!("line {n}.")).unwrap()));
    (0..100).for_each(|_| _ = turn_page(&mut it, PAGE_UP));
    let before = it.shows("line 0.").shown();
    it.meanwhile("bob", |rules, bob| rules.say(bob, "the latest").unwrap());
    assert_eq!(it.shown(), before);
    it.press("\x1b").shows("the latest");
}

#[test]
fn home_and_end_go_to_either_end_unless_there_is_a_draft() {
    let mut it = Sitting::new("alice", 80, 24);
    (0..700).for_each(|n| it.meanwhile("bob", |rules, bob| rules.say(bob, &format!("line {n}.")).unwrap()));
    turn_page(&mut it, END);
    assert!(turn_page(&mut it, HOME).1 <= 300, "only the first page is fetched");
    it.shows("line 0.").shows("more below").press(END).shows("line 699.");
    it.press("b").press(HOME).press("a").shows("› ab").shows("line 699.");
}
