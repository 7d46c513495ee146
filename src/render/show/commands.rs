//! What to run next. A command holds only addresses, repositories' names, numbers and hashes, and
//! so nothing that another person wrote.

use crate::pull::{ActionsJob, Permission, Role, Texts};
use crate::query::Story;
use crate::render::{escape, shell_word, words};
use crate::turn::{SinceReview, Turn};

pub fn next(story: &Story) -> Vec<String> {
    let Some(open) = story.open().filter(|open| !open.is_unresolved) else { return Vec::new() };
    let url = shell_word(&escape::url(&open.pull.key.url())).into_owned();
    let mut commands = Vec::new();
    if open.role == Role::Reviewer && open.verdict.turn == Turn::You {
        commands.push(format!("gh pr diff {url}"));
    }
    // The rest rests on what GitHub has just said.
    let Some(Texts { permission, merge_method, .. }) = &story.texts else { return commands };
    let may_write = *permission == Permission::Write;

    let repository = shell_word(&open.pull.key.repository.to_string()).into_owned();
    let mut reruns = Vec::new();
    for ActionsJob { number, finished_run } in story.checks.iter().filter_map(|it| it.why.job) {
        commands.push(format!("gh run view --job {number} --log -R {repository}"));
        let Some(run) = finished_run else { continue };
        let rerun = format!("gh run rerun {run} --failed -R {repository}");
        if may_write && !reruns.contains(&rerun) {
            reruns.push(rerun);
        }
    }
    commands.append(&mut reruns);

    if open.verdict.turn == Turn::Merge
        && may_write
        && let Some((method, head)) = merge_method.zip(open.head().map(shell_word))
    {
        commands.push(format!("gh pr merge {url} --{method} --match-head-commit {head}"));
    }
    commands
}

/// Says what was pushed since your last review, with the address or the commands that show just
/// that.
pub fn to_catch_up(story: &Story) -> Option<(String, Vec<String>)> {
    let SinceReview { reviewed_commit, commits, is_rewritten } =
        story.since_your_review.as_ref()?;
    let (reviewed, head) = (shell_word(reviewed_commit), shell_word(story.standing.head()?));
    let since = format!("since your review of {reviewed:.7}");
    if *is_rewritten {
        let (base, range) = match story.base_tip.as_deref().map(shell_word) {
            Some(base) => (format!("{base} "), format!("{base:.12} {reviewed:.12} {head:.12}")),
            None => (String::new(), format!("{reviewed:.12}...{head:.12}")),
        };
        let commands = vec![
            format!("git fetch origin {base}{reviewed} {head}"),
            format!("git range-diff {range}"),
        ];
        let sentence = format!("It was force-pushed {since}. In a clone, this shows what changed:");
        return Some((sentence, commands));
    }
    if *commits == 0 {
        return Some((format!("Nothing was pushed {since}."), Vec::new()));
    }
    let repository = &story.standing.pull.key.repository.url;
    let address = escape::url(&format!("{repository}/compare/{reviewed:.12}...{head:.12}"));
    Some((format!("{} {since}:", words::count(*commits, "commit")), vec![address]))
}
