//! The rules as tables: each row changes one pull request, checks, and names what is found.

use std::ops::{Deref, DerefMut};

use serde_json::Value;

use crate::fake::{DAY, Protection, Pull, Sight};
use crate::rig::Rig;

/// Each row calls some methods of the case. Then a check logs those kinds, and another nothing.
macro_rules! table {
    ($case:expr; $($($method:ident($($argument:expr),*)).+ => $expected:literal,)+) => {{
        let mut case = $case;
        $(
            $(case.$method($($argument),*);)+
            let steps = stringify!($($method($($argument),*)).+);
            assert_eq!(case.check(), $expected, "after {steps}");
            assert_eq!(case.check(), "", "again after {steps}");
        )+
        case
    }};
}

/// Each row starts from a new pull request, which is judged by a first check and by a later one.
macro_rules! turns {
    ($($($method:ident($($argument:expr),*)).+ => $expected:literal,)+) => {$(
        for mut case in [Case::unchecked(), Case::watched()] {
            $(case.$method($($argument),*);)+
            let steps = stringify!($($method($($argument),*)).+);
            assert_eq!(case.verdict(), $expected, "after {steps}");
        }
    )+};
}

/// One pull request on the fake GitHub. The case has that pull request's methods too.
pub struct Case {
    pub rig: Rig,
    logged: usize,
}

impl Case {
    pub fn unchecked() -> Self {
        let mut rig = Rig::new();
        rig.world.open("octo/app", "A change");
        Self { rig, logged: 0 }
    }

    /// Returns a pull request of dave's that you follow.
    pub fn followed() -> Self {
        let mut case = Self::unchecked();
        case.owner = "dave".into();
        case.follow();
        case
    }

    pub fn follow(&mut self) {
        self.rig.run(|engine| engine.follow(&"octo/app#1".parse().unwrap(), None)).unwrap();
    }

    pub fn unfollow(&mut self) {
        self.rig.run(|engine| engine.unfollow(&"1".parse().unwrap())).unwrap();
    }

    pub fn watched() -> Self {
        let mut case = Self::unchecked();
        assert_eq!(case.check(), "new");
        case
    }

    /// Checks, and returns the kinds that were logged, with the unannounced in parentheses.
    pub fn check(&mut self) -> String {
        self.rig.check(true).unwrap();
        let kinds =
            "SELECT iif(source = 'check', kind, '(' || kind || ')') FROM deltas ORDER BY id";
        let kinds = self.rig.sql(kinds).split_off(self.logged);
        self.logged += kinds.len();
        kinds.join(" ")
    }

    /// Checks, and returns the turn followed by its reasons or by what is awaited.
    pub fn verdict(&mut self) -> String {
        let open = self.rig.open()[0].take();
        let reasons = open["reasons"].as_array().unwrap();
        let words = [&open["turn"], &open["waitingFor"]].into_iter().chain(reasons);
        Vec::from_iter(words.filter_map(Value::as_str)).join(" ")
    }

    pub fn last_detail(&self) -> String {
        self.rig.sql("SELECT detail FROM deltas ORDER BY id DESC LIMIT 1").remove(0)
    }

    pub fn days(&mut self, days: i64) {
        self.rig.world.wait(days * DAY);
    }

    pub fn minutes(&mut self, minutes: i64) {
        self.rig.world.wait(minutes * 60);
    }

    pub fn mergeable(&mut self, mergeable: &'static str) {
        self.mergeable = mergeable;
    }

    pub fn sight(&mut self, sight: Sight) {
        self.sight = sight;
    }

    pub fn lookups_fail(&mut self, fail: bool) {
        self.rig.world.too_heavy = fail.then_some(0);
    }

    pub fn archive(&mut self, is_archived: bool) {
        self.rig.world.repositories[0].is_archived = is_archived;
    }

    pub fn protect(&mut self, change: impl FnOnce(&mut Protection)) {
        change(&mut self.rig.world.repositories[0].protection);
    }

    pub fn search_fails(&mut self, fails: bool) {
        self.rig.world.is_search_down = fails;
    }

    pub fn tag(&mut self, name: &str) {
        self.rig.world.tag("octo/app", name);
    }

    pub fn revert(&mut self) {
        self.rig.world.revert(0);
    }

    pub fn by_agent(&mut self) {
        self.is_by_agent = true;
    }

    /// Gives the latest run of each check the other's result, which leaves the counts the same.
    pub fn swap_results(&mut self) {
        let [first, second] = &mut self.runs[..] else { panic!("expected two runs") };
        std::mem::swap(&mut first.state, &mut second.state);
    }

    pub fn with(&mut self, change: impl FnOnce(&mut Self)) {
        change(self);
    }
}

impl Deref for Case {
    type Target = Pull;

    fn deref(&self) -> &Pull {
        &self.rig.world[0]
    }
}

impl DerefMut for Case {
    fn deref_mut(&mut self) -> &mut Pull {
        &mut self.rig.world[0]
    }
}
