//! Who does things on a pull request: you, another person or a bot.

use std::collections::BTreeSet;

use serde::Serialize;

use super::{NodeId, Reviewer, Role};

const BOT_ENDINGS: [&str; 3] = ["-bot", "_bot", "-robot"];

/// Bots that run as ordinary users and have no telling ending, in lower case.
const WELL_KNOWN_BOTS: [&str; 22] = [
    "ansibot",
    "bors",
    "claassistant",
    "codecov-commenter",
    "codecov-io",
    "copilot",
    "coveralls",
    "drahtbot",
    "elasticmachine",
    "googlebot",
    "gopherbot",
    "llvmbot",
    "miss-islington",
    "msftclas",
    "ofborg",
    "pytorchbot",
    "pytorchmergebot",
    "rfcbot",
    "rust-highfive",
    "rust-log-analyzer",
    "rust-timer",
    "rustbot",
];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Actor {
    /// Only a user's id is fetched.
    pub id: Option<NodeId>,
    /// The login, without `[bot]`.
    pub login: String,
    pub is_app: bool,
}

impl Actor {
    /// Stands for a deleted account.
    pub fn ghost() -> Self {
        Self::named("ghost")
    }

    /// Reverses [`Actor::name`].
    pub fn named(name: &str) -> Self {
        let app = name.strip_suffix("[bot]");
        Self { id: None, login: app.unwrap_or(name).into(), is_app: app.is_some() }
    }

    pub fn name(&self) -> String {
        if self.is_app { format!("{}[bot]", self.login) } else { self.login.clone() }
    }

    /// Copilot opens a pull request under one login, and commits under another.
    pub fn is_or_alias_of(&self, other: &Self) -> bool {
        self.is(other) || (self.is_copilot() && other.is_copilot())
    }

    fn is_copilot(&self) -> bool {
        ["copilot-swe-agent", "copilot"].iter().any(|login| self.login.eq_ignore_ascii_case(login))
    }

    /// Compares by id where both have one, since a login can change.
    pub fn is(&self, other: &Self) -> bool {
        match (&self.id, &other.id) {
            (Some(ours), Some(theirs)) => ours == theirs,
            _ => self.login.eq_ignore_ascii_case(&other.login),
        }
    }
}

/// The config's `bots` and `people`, in lower case.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Bots {
    pub bots: BTreeSet<String>,
    pub people: BTreeSet<String>,
}

impl Bots {
    pub fn includes(&self, actor: &Actor) -> bool {
        let login = actor.login.to_lowercase();
        let looks_like_a_bot = self.bots.contains(&login)
            || WELL_KNOWN_BOTS.contains(&login.as_str())
            || BOT_ENDINGS.iter().any(|ending| login.ends_with(ending));
        actor.is_app || (looks_like_a_bot && !self.people.contains(&login))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum ActorRole {
    /// You, or the coding agent that opened the pull request for you.
    You,
    OtherPerson,
    Bot,
}

/// Says who is who on one pull request.
#[derive(Clone, Debug)]
pub struct ActorRoles<'a> {
    you: &'a NodeId,
    agent: Option<Actor>,
    bots: &'a Bots,
}

impl<'a> ActorRoles<'a> {
    pub fn new(you: &'a NodeId, your_role: Role, author: Option<&Actor>, bots: &'a Bots) -> Self {
        let other = author.filter(|it| it.id.as_ref() != Some(you) && **it != Actor::ghost());
        let agent = if your_role == Role::Author { other.cloned() } else { None };
        Self { you, agent, bots }
    }

    pub fn role(&self, actor: &Actor) -> ActorRole {
        if self.is_viewer(actor) || self.is_agent(actor) {
            ActorRole::You
        } else if self.bots.includes(actor) {
            ActorRole::Bot
        } else {
            ActorRole::OtherPerson
        }
    }

    fn is_agent(&self, actor: &Actor) -> bool {
        self.agent.as_ref().is_some_and(|agent| agent.is_or_alias_of(actor))
    }

    /// Returns whether the actor is a person, be it you or another.
    pub fn is_person(&self, actor: &Actor) -> bool {
        self.is_viewer(actor) || self.role(actor) == ActorRole::OtherPerson
    }

    /// Returns whether the actor is you yourself, and not your agent.
    pub fn is_viewer(&self, actor: &Actor) -> bool {
        actor.id.as_ref() == Some(self.you)
    }

    pub fn is_you(&self, reviewer: &Reviewer) -> bool {
        reviewer.id.as_ref() == Some(self.you)
    }

    /// Returns whether a coding agent opened the pull request.
    pub fn has_agent(&self) -> bool {
        self.agent.is_some()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn people_overrides_every_bot_but_an_app() {
        let people = ["ab-bot", "bors", "ci", "both"].map(String::from).into();
        let config = Bots { bots: ["ourci", "both"].map(String::from).into(), people };
        for name in ["ci[bot]", "OurCI", "CLAassistant", "k8s-ci-robot", "release-bot", "a_bot"] {
            assert!(config.includes(&Actor::named(name)), "{name}");
        }
        for name in ["jtalbot", "AB-bot", "bors", "both", "ghost"] {
            assert!(!config.includes(&Actor::named(name)), "{name}");
        }
    }
}
