//! `approved`, `changes_requested` and `commented`: each comment and review is judged once, by id.

use super::context::Role;
use super::{Context, Sighting};
use crate::model::{Finding, Kind, Remark, RemarkKind, Tracked};

/// The findings are oldest first.
pub(super) fn detect(tracked: &mut Tracked, seen: Sighting, cx: &Context) -> Vec<Finding> {
    let mut findings = Vec::new();
    for remark in seen.details.iter().flat_map(|details| &details.remarks) {
        // Once its remarks have been read, their ids settle the first check's own second.
        let is_news = match tracked.memory.reading {
            Some(_) => remark.at >= cx.baseline(),
            None => cx.is_after_baseline(remark.at, &tracked.pull),
        };
        if is_news && cx.is_first_check() {
            // It was made while the first check ran, so the second one reports it.
            tracked.memory.is_behind = true;
        } else if tracked.memory.remarks.insert(remark.id.clone()) && is_news {
            findings.extend(finding(remark, cx.role(&remark.by)));
        }
    }
    findings
}

fn finding(remark: &Remark, role: Role) -> Option<Finding> {
    let kind = match (remark.kind, role) {
        (_, Role::You) | (RemarkKind::DismissedReview, _) => return None,
        (RemarkKind::Approval, _) => Kind::Approved,
        (RemarkKind::ChangeRequest, _) => Kind::ChangesRequested,
        (RemarkKind::Comment | RemarkKind::CommentingReview, Role::OtherPerson) => Kind::Commented,
        (RemarkKind::Comment | RemarkKind::CommentingReview, Role::Bot) => return None,
    };
    Some(Finding {
        actor: Some(remark.by.name()),
        cause: Some(remark.id.0.clone()),
        anchor: Some(remark.anchor.clone()),
        ..Finding::new(kind, remark.at)
    })
}
