//! What comes after a merge: tags, and the pull requests that cite it.

use serde_json::{Value, json};

use super::fields::time;
use super::lists::connection;
use super::{Pull, World};

pub struct Tag {
    pub name: String,
    /// The date of the tagged commit, which is also what tells commits apart.
    pub committed_at: i64,
    /// A plain tag has no date of its own.
    pub annotated_at: Option<i64>,
    /// The commit is on a maintenance branch, so it contains no pull request.
    pub is_off_base: bool,
}

impl Tag {
    pub fn date(&self) -> i64 {
        self.annotated_at.unwrap_or(self.committed_at)
    }

    pub fn contains(&self, pull: &Pull) -> bool {
        let went_in = pull.finished.as_ref().filter(|_| pull.has_gone_in());
        !self.is_off_base && went_in.is_some_and(|deed| deed.at <= self.committed_at)
    }
}

impl Pull {
    pub fn has_gone_in(&self) -> bool {
        self.state == "MERGED" || (self.state == "CLOSED" && self.is_closed_by_commit)
    }

    fn merge_hash(&self) -> String {
        format!("{:0<40}", format!("ba5e{}e", self.created_at))
    }
}

impl World {
    /// Makes an annotated tag on a new commit of the base.
    pub fn tag(&mut self, repository: &str, name: &str) -> &mut Tag {
        self.wait(60);
        let at = self.now();
        let tag =
            Tag { name: name.into(), committed_at: at, annotated_at: Some(at), is_off_base: false };
        self.repository(repository).tags.push_mut(tag)
    }

    /// Opens a pull request of carol's that cites another, which does not move its `updatedAt`.
    pub fn cite(&mut self, index: usize, title: &str, body: &str) -> &mut Pull {
        let (citing, updated_at) = (self.pulls.len(), self[index].updated_at);
        self[index].event("CrossReferencedEvent", "carol", &citing.to_string());
        self[index].updated_at = updated_at;
        let repository = self.repositories[self[index].repository].name.clone();
        let pull = self.open(&repository, title);
        (pull.owner, pull.body) = ("carol".into(), body.into());
        pull
    }

    /// Does what the Revert button does, and merges the result.
    pub fn revert(&mut self, index: usize) {
        let repository = &self.repositories[self[index].repository].name;
        let body = format!("Reverts {repository}#{}", self[index].number);
        self.cite(index, &format!("Revert \"{}\"", self[index].title), &body).merge("carol");
    }
}

pub fn merge_commit(pull: &Pull) -> Value {
    match &pull.finished {
        Some(deed) if pull.state == "MERGED" => {
            json!({ "oid": pull.merge_hash(), "committedDate": time(deed.at) })
        }
        _ => Value::Null,
    }
}

/// Returns a page of the tags in the pull request's repository, newest first.
pub fn tags(world: &World, index: usize, arguments: &Value) -> Value {
    let mut tags = Vec::from_iter(&world.repositories[world[index].repository].tags);
    tags.sort_by_key(|tag| -tag.date());
    connection(world, tags, arguments, |tag| {
        let mut target = json!({
            "__typename": "Commit",
            "oid": format!("{:040x}", tag.committed_at),
            "committedDate": time(tag.committed_at),
        });
        if let Some(at) = tag.annotated_at {
            let tagger = json!({ "date": time(at) });
            target =
                json!({ "__typename": "Tag", "oid": "7a9", "tagger": tagger, "target": target });
        }
        json!({ "name": tag.name, "target": target })
    })
}

pub fn tag_ref(world: &World, index: usize, name: &str) -> Value {
    let tags = &world.repositories[world[index].repository].tags;
    let place = tags.iter().position(|tag| tag.name == name);
    place.map(|place| json!({ "__typename": "Ref", "index": index, "place": place })).into()
}

pub fn compare(world: &World, index: usize, tag_ref: &Value, hash: &Value) -> Value {
    let place = tag_ref["place"].as_u64().unwrap() as usize;
    let tag = &world.repositories[world[index].repository].tags[place];
    let pull = world.pulls.iter().find(|pull| *hash == pull.merge_hash() || *hash == pull.head());
    json!({ "status": if tag.contains(pull.unwrap()) { "BEHIND" } else { "DIVERGED" } })
}
