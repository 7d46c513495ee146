//! Last activity, which moves only for what a person visibly did.

use super::Situation;
use crate::pull::{ActorRole, Timestamp, UPDATE_LAG};

pub fn last_activity(situation: &Situation) -> Timestamp {
    let Situation { pull, facts, timeline, roles, .. } = situation;
    let Some(first_update) = facts.first_update else { return pull.updated_at };

    let mut latest = pull.opened_at;
    let mut is_explained_by_a_bot = false;
    for event in &timeline.events {
        if roles.role(&event.by) != ActorRole::Bot {
            latest = latest.max(event.at);
        } else if event.at <= first_update.next() && first_update - event.at <= UPDATE_LAG {
            is_explained_by_a_bot = true;
        }
    }
    if is_explained_by_a_bot { latest } else { latest.max(first_update) }
}
