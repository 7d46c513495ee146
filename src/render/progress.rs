//! What the progress line says.

use chrono::TimeDelta;

use super::words;
use crate::args::Goal;
use crate::progress::Stage;
use crate::pull::Host;

pub fn text(stage: &Stage) -> String {
    match stage {
        Stage::WaitingForLock => "Waiting for another prwatch to finish".into(),
        Stage::Asking(host) => format!("Asking {}", host.as_ref().map_or("GitHub", Host::as_str)),
        Stage::Listed(count) => format!("Listed {count} pull requests"),
        Stage::ReadingDetails { done, total } => {
            format!("Reading pull requests: {done} of {total}")
        }
        Stage::ReadingChecks { done, total } => format!("Reading checks: {done} of {total}"),
        Stage::ReadingLogs => "Reading the logs of the jobs that failed".into(),
        Stage::AskingAboutReleases => "Asking about releases and reverts".into(),
        Stage::Retrying => "GitHub did not answer properly; trying again".into(),
        Stage::Throttled(pause) => format!("Waiting {} s, as GitHub asks", pause.as_secs()),
        Stage::Backfilled { outcomes, back_to } => {
            format!(
                "Logged {outcomes} merges and closes, back to {}",
                back_to.local().format("%B %Y")
            )
        }
        Stage::Detailed { done, total, time_left } => {
            let left =
                time_left.and_then(|left| TimeDelta::from_std(left).ok()).map(words::duration);
            let left = left.map(|left| format!(", {left} to go")).unwrap_or_default();
            format!("Fetching details: {done} of {total}{left}")
        }
        Stage::Reviewed(count) => format!("Fetching the reviews that you gave: {count} so far"),
        Stage::Waiting(Goal::News) => "Waiting for news".into(),
        Stage::Waiting(Goal::Checks) => "Waiting for the checks".into(),
        Stage::Waiting(Goal::Ready) => "Waiting until it is ready to merge".into(),
        Stage::Waiting(Goal::Merged) => "Waiting for the merge".into(),
        Stage::Waiting(Goal::Released) => "Waiting for a release".into(),
    }
}
