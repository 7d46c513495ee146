//! Errors, warnings and caveats, each with its cause and the next step.

use itertools::Itertools;

use super::{Screen, Tone, words};
use crate::args::MissingHost;
use crate::config::{ConfigError, KEYS, Mistake};
use crate::error::Error;
use crate::github::{Failure, HostFailure};
use crate::pull::Host;
use crate::query::{Caveat, Coverage, Gap, Shortfall, Subject};
use crate::store::{Problem, Recovery};
use crate::warning::Warning;

pub const NO_MATCH: &str = "Nothing in the log matches.";

/// So many pull requests are named in a message.
const MAX_NAMED: usize = 20;

/// A line of an error message.
enum Line {
    Warning(String),
    Cause(String),
    Item(String),
    Hint(String),
}

/// A closed pipe or a cancellation was the user's own doing, and gets no word.
pub fn error(error: &Error, screen: Screen) -> String {
    let line = |line| match line {
        Line::Warning(text) => screen.paragraph(("Warning: ", Tone::Caution), &text),
        Line::Cause(text) => screen.paragraph(("Error: ", Tone::Bad), &text),
        Line::Item(text) => screen.paragraph(("  ", Tone::Neutral), &text),
        Line::Hint(text) => screen.paragraph(("Hint: ", Tone::Neutral), &text),
    };
    lines(error, screen).into_iter().map(line).collect()
}

/// Returns the cause and the next step as running text.
pub fn cause_and_fix(error: &Error, screen: Screen) -> String {
    let sentence = |line| match line {
        Line::Cause(text) | Line::Item(text) => text + ".",
        Line::Warning(text) | Line::Hint(text) => text,
    };
    lines(error, screen).into_iter().map(sentence).join(" ")
}

fn lines(error: &Error, screen: Screen) -> Vec<Line> {
    let mut lines = vec![Line::Cause(error.to_string())];
    let hint = match error {
        Error::BadInput { hint, .. } | Error::System { hint, .. } => (*hint).into(),
        Error::Config(error) => config_hint(error),
        Error::Store(error) => store_hint(&error.problem, screen),
        Error::GitHub(hosts) => {
            let advise =
                |failure| [Line::Cause(cause(failure)), Line::Hint(github_hint(failure, screen))];
            return hosts.iter().flat_map(advise).collect();
        }
        Error::NoMatch(_) => format!(
            "prwatch watches the pull requests that you authored or follow, and the open ones \
             that you review. {} lists them, and `prwatch backfill` adds older ones of your own. \
             Name any other by its key or URL.",
            screen.hint("`prwatch status --all`", "pr_status")
        ),
        Error::Ambiguous { matches, .. } => {
            let named = matches.iter().take(MAX_NAMED);
            lines.extend(named.map(|pull| Line::Item(format!("{} — {}", pull.key, pull.title))));
            lines.extend(words::more(matches.len(), MAX_NAMED).map(Line::Item));
            "Name one of them by its key.".into()
        }
        Error::Cancelled(_) => return Vec::new(),
        Error::Output(_) if error.is_closed_pipe() => return Vec::new(),
        Error::Output(_) => "Nothing was lost. Make room for it, and try again.".into(),
        Error::Both(first, second) => {
            return [first, second].iter().flat_map(|it| self::lines(it, screen)).collect();
        }
        Error::AfterWarning { warning: first, error } => {
            let first = Line::Warning(warning(first, screen));
            return [first].into_iter().chain(self::lines(error, screen)).collect();
        }
    };
    lines.push(Line::Hint(hint));
    lines
}

fn config_hint(error: &ConfigError) -> String {
    let ConfigError::Mistaken { mistake, .. } = error else {
        return "Give a full path with --db or PRWATCH_DB.".into();
    };
    match mistake {
        Mistake::Unreadable(_) | Mistake::TooLarge => {
            "Check the path; --config and PRWATCH_CONFIG must name a readable TOML file."
        }
        Mistake::TooManyGlobs => {
            "Use fewer and wider globs. Names without a wildcard do not count."
        }
        Mistake::Encoding => "Save it again as UTF-8.",
        Mistake::Syntax { .. } => {
            "The file is TOML: each line is key = value, with plain spaces. Text goes in straight \
             quotes, and a Windows path in single ones."
        }
        Mistake::UnknownKey(_) => {
            return format!("The keys are {}.", words::list(&KEYS.map(|(key, _)| key)));
        }
        Mistake::BadValue { .. } => "Correct the value, or remove the key.",
    }
    .into()
}

fn store_hint(problem: &Problem, screen: Screen) -> String {
    let recover = screen.hint("Run `prwatch check`", "Call pr_watch");
    match problem {
        Problem::Corrupt | Problem::ChangedSchema | Problem::DamagedValue | Problem::Emptied => {
            return format!(
                "{recover}. It keeps this file, and builds a new one from the backup and \
                 from the log, as far as that can still be read."
            );
        }
        Problem::Missing => {
            return format!(
                "{recover}, which rebuilds it. To start afresh, delete its `.backup` too."
            );
        }
        Problem::Foreign => "It was left untouched. Choose another file with --db or PRWATCH_DB.",
        Problem::Newer => "It was left untouched. Please upgrade prwatch.",
        Problem::Busy => "End that program's transaction, and try again.",
        Problem::ReadOnly(_) => {
            "Nothing was lost. Make sure that you may write to it, as with `chmod u+w`, \
             and try again."
        }
        Problem::Full => "Nothing was lost. Make sure that the disk has room, and try again.",
        Problem::Migration(_) | Problem::Sqlite(_) | Problem::Io(_) => {
            "Nothing was lost. Make sure that the disk has room, that you may write to the file \
             and its folder, and that no other program holds it open. Or choose another with --db."
        }
    }
    .into()
}

pub fn warnings(warnings: &[Warning], screen: Screen) -> String {
    warnings
        .iter()
        .map(|item| screen.paragraph(("Warning: ", Tone::Caution), &warning(item, screen)))
        .collect()
}

pub fn warning(warning: &Warning, screen: Screen) -> String {
    match warning {
        Warning::Failed(failure) => format!("{}. {}", cause(failure), github_hint(failure, screen)),
        Warning::Unread { cause: failure, ids, keys } => {
            let mut names: Vec<_> = keys.iter().take(MAX_NAMED).map(ToString::to_string).collect();
            let others = ids.len() - names.len();
            let noun = if names.is_empty() { "pull request" } else { "other" };
            if others > 0 {
                names.push(words::count(others, noun));
            }
            let hint = match failure.failure {
                Failure::GhGarbled => "Upgrade gh from https://cli.github.com.",
                _ => "The next run tries again.",
            };
            format!("{} could not be read. {}. {hint}", words::list(&names), cause(failure))
        }
        Warning::Recovered(recovery) => recovered(recovery),
        Warning::NoBackup(problem) => {
            format!("The daily backup {problem}. Each check tries again.")
        }
    }
}

fn recovered(Recovery { damaged_file, kept, backup_at }: &Recovery) -> String {
    let source = match backup_at {
        Some(at) => format!("It was rebuilt from the backup of {}", words::day(*at)),
        None => "It was rebuilt without a backup".into(),
    };
    let kept = words::count(*kept as usize, "change");
    let outcome = format!("{source}, and kept {kept} of the log. You may be shown a change again.");
    match damaged_file {
        Some(file) => {
            format!("The database was corrupt, and is kept as {}. {outcome}", file.display())
        }
        None => format!(
            "The database was missing. {outcome} \
             To start afresh, delete it together with the `.backup` file beside it."
        ),
    }
}

fn cause(HostFailure { host, failure }: &HostFailure) -> String {
    let cause = match failure {
        Failure::GhMissing => "the GitHub CLI, `gh`, was not found".into(),
        Failure::GhUnusable(message) => format!("`gh` could not be run: {message}"),
        Failure::GhGarbled => {
            "this version of `gh` garbles a reply that has `\\u00` in a text".into()
        }
        Failure::NotLoggedIn => "`gh` is not logged in".into(),
        Failure::NoToken => {
            "`gh` sent no token, as it does when it cannot reach the keyring".into()
        }
        Failure::TokenRejected => "GitHub rejected the token of `gh`".into(),
        Failure::AccountSwitched => "`gh` switched to another account midway".into(),
        Failure::OtherAccount(login) => {
            format!("the pull request is {login}'s, and `gh` is logged in as someone else")
        }
        Failure::RateLimited(None) => "GitHub's rate limit is used up".into(),
        Failure::RateLimited(Some(reset)) => {
            let at = reset.at.local().format("%H:%M");
            format!(
                "GitHub's rate limit is used up; it resets at {at}, in {} min",
                reset.wait.as_secs().div_ceil(60)
            )
        }
        Failure::Throttled(pause) => {
            let pause =
                pause.map_or("a minute or more".into(), |pause| format!("{} s", pause.as_secs()));
            format!("GitHub's secondary rate limit asks for a pause of {pause}")
        }
        Failure::TimedOut(limit) => format!("the request timed out after {} s", limit.as_secs()),
        Failure::TooLarge => "the reply from `gh` is over the limit of 64 MiB".into(),
        Failure::Unavailable(message) => format!("GitHub did not answer properly: {message}"),
        Failure::Unexpected(message) => {
            format!("the reply is not what GitHub's API sends: {message}")
        }
        Failure::Refused(message) => format!("GitHub refused the request: {message}"),
        Failure::Unsupported(_) => {
            "the host or the token lacks something that prwatch needs".into()
        }
        Failure::SearchFailed(message) => {
            format!("search failed, so reviews and a coding agent's pull requests wait: {message}")
        }
        Failure::SingleSignOn => "single sign-on hides some pull requests".into(),
        Failure::Withheld(message) => {
            format!("an allow list or single sign-on hides some pull requests: {message}")
        }
        Failure::Unloaded(message) => {
            format!("GitHub could not load some pull requests: {message}")
        }
        Failure::Cancelled => "the request was cancelled".into(),
    };
    host.as_ref().map_or_else(|| cause.clone(), |host| format!("{host}: {cause}"))
}

pub(super) fn gh_auth(verb: &str, host: Option<&Host>) -> String {
    match host.filter(|host| host.as_str() != Host::DEFAULT) {
        Some(host) => format!("`gh auth {verb} --hostname {host}`"),
        None => format!("`gh auth {verb}`"),
    }
}

fn github_hint(HostFailure { host, failure }: &HostFailure, screen: Screen) -> String {
    let gh_auth = |verb| gh_auth(verb, host.as_ref());
    let is_server =
        |host: &Host| host.as_str() != Host::DEFAULT && !host.as_str().ends_with(".ghe.com");
    match failure {
        Failure::GhMissing | Failure::GhUnusable(_) => {
            "Install it from https://cli.github.com and put it on the PATH.".into()
        }
        Failure::NotLoggedIn | Failure::NoToken | Failure::TokenRejected
            if screen.is_terminal() =>
        {
            format!("Run {}.", gh_auth("login"))
        }
        Failure::NotLoggedIn | Failure::NoToken | Failure::TokenRejected => format!(
            "Run {}. If it works in a terminal, note that cron may not reach the keyring; \
             set {} there.",
            gh_auth("login"),
            if host.as_ref().is_some_and(is_server) { "GH_ENTERPRISE_TOKEN" } else { "GH_TOKEN" },
        ),
        Failure::OtherAccount(_) => format!("Run {}.", gh_auth("switch")),
        Failure::GhGarbled => "Upgrade it from https://cli.github.com and try again.".into(),
        Failure::SingleSignOn | Failure::Withheld(_) => format!(
            "Run {} and authorize the organization, or set `accept_hidden = true` \
             in the config to do without them.",
            gh_auth("refresh")
        ),
        Failure::Refused(_) | Failure::Unsupported(_) => {
            format!("See what the token may do with {}.", gh_auth("status"))
        }
        Failure::RateLimited(_) | Failure::Throttled(_) => "Try again after that.".into(),
        Failure::TimedOut(_) => format!(
            "Check the connection and try again{}.",
            screen.hint("; `check --timeout` allows longer", "")
        ),
        Failure::Unexpected(_) | Failure::TooLarge => {
            "See whether `gh api user` works: a proxy or a sign-in page may be in the way.".into()
        }
        Failure::Unavailable(_) => "Check the connection, or try again later.".into(),
        Failure::SearchFailed(_)
        | Failure::Unloaded(_)
        | Failure::AccountSwitched
        | Failure::Cancelled => "Try again later.".into(),
    }
}

pub fn caveat(caveat: &Caveat, screen: Screen) -> String {
    let refresh = screen.how_to_refresh();
    match caveat {
        Caveat::NoDatabase => format!("Nothing has been recorded yet. {refresh} first."),
        Caveat::Short(shortfall) => how_to_fill(shortfall),
        Caveat::OldCheck(at) => {
            format!("The last check was on {}. {refresh} for what came since.", words::day(*at))
        }
        Caveat::LacksHost(MissingHost { pattern, host }) => {
            format!("`{pattern}` matches nothing on github.com. Try `{host}/{pattern}`.")
        }
        Caveat::LacksOwner { pattern, repositories } => {
            let names: Vec<_> =
                repositories.iter().take(3).map(|name| format!("`{name}`")).collect();
            format!("`{pattern}` matches no owner. For a repository, try {}.", names.join(" or "))
        }
        Caveat::WithoutDetails(count) => format!(
            "The times and sizes leave out {} without details. \
             Run `prwatch backfill --details` to fetch them.",
            words::count(*count, "pull request")
        ),
    }
}

/// Says in a result that it is short. No account is named, since the result may be sent on.
pub(super) fn incomplete(coverage: &Coverage) -> Option<String> {
    let parts = Vec::from_iter(coverage.shortfalls.iter().map(unfetched).unique());
    if parts.is_empty() {
        return None;
    }
    Some(format!("This is incomplete: {} have not been fetched.", words::list(&parts)))
}

fn unfetched(Shortfall { subject, gap, .. }: &Shortfall) -> String {
    let subject = match subject {
        Subject::Outcomes => "merges and closes",
        Subject::Reviews => "reviews",
    };
    match gap {
        Gap::Anywhere => format!("some {subject}"),
        Gap::Before(at) => format!("{subject} before {}", words::day(*at)),
        Gap::After(at) => {
            format!("{subject} since {} on {}", at.local().format("%H:%M"), words::day(*at))
        }
    }
}

fn how_to_fill(shortfall @ Shortfall { host, login, is_left, subject, gap }: &Shortfall) -> String {
    let whose = login.as_ref().map_or(host.to_string(), |login| words::account(login, host));
    let command = match (subject, gap) {
        (Subject::Reviews, _) => "report",
        (_, Gap::Before(_)) => "backfill",
        (_, Gap::After(_)) => "check",
        (_, Gap::Anywhere) if login.is_none() => "check",
        (_, Gap::Anywhere) => "backfill",
    };
    let flag = if *host == Host::github() { String::new() } else { format!(" --host {host}") };
    let condition = match subject {
        _ if *is_left => " after `gh auth switch`",
        Subject::Reviews => " for this period, without --offline",
        Subject::Outcomes => " for the rest",
    };
    let unfetched = unfetched(shortfall);
    format!(
        "For {whose}, {unfetched} have not been fetched. Run `prwatch {command}{flag}`{condition}."
    )
}
