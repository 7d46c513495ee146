//! Which reviews stand, and who had the last word.

use std::collections::BTreeMap;

use super::activity::{self, Act};
use super::context::Role;
use super::{Context, Sighting};
use crate::model::{Conversation, RemarkKind, Tracked};

pub(super) fn update(tracked: &mut Tracked, seen: Sighting, cx: &Context) {
    let Some(details) = seen.details else { return };
    let is_comment = |kind| matches!(kind, RemarkKind::Comment | RemarkKind::CommentingReview);

    // A dismissed review takes the place of its author's earlier ones, and stands for nothing.
    let opinions = details.remarks.iter().filter(|remark| !is_comment(remark.kind));
    let latest: BTreeMap<_, _> = opinions.map(|it| ((&it.by.id, &it.by.login), it)).collect();
    let standing = |kind| latest.values().filter(move |review| review.kind == kind);

    let traces = activity::traces(details, tracked.memory.pushed_at, cx);
    let is_response = |act| matches!(act, Act::Push | Act::Remark(_));
    let responded_at =
        traces.iter().rfind(|it| it.role == Role::You && is_response(it.act)).map(|it| it.at);
    let last_deed = traces.iter().rfind(|it| it.role != Role::Bot && it.act != Act::RemarkEdit);

    tracked.memory.conversation = Conversation {
        approval_stands: standing(RemarkKind::Approval).next().is_some(),
        request_stands: standing(RemarkKind::ChangeRequest).next().is_some(),
        request_is_unmet: standing(RemarkKind::ChangeRequest)
            .any(|request| cx.role(&request.by) != Role::You && responded_at <= Some(request.at)),
        ends_with_their_comment: last_deed.is_some_and(|deed| {
            deed.role == Role::OtherPerson && matches!(deed.act, Act::Remark(it) if is_comment(it))
        }),
    };
}
