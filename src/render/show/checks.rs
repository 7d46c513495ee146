//! The checks that do not pass, and why they fail.

use super::{Extent, barred, item, quote, section};
use crate::pull::{Annotation, Explanation};
use crate::query::{ShownCheck, Story};
use crate::render::{Screen, Tone, words};
use crate::turn::Ci;

const INDENT: &str = "    ";

pub(super) fn text(story: &Story, extent: Extent, screen: Screen) -> String {
    let base = story.standing.profile.as_ref().map_or("the base", |profile| &profile.base);
    let shown = story.checks.iter().take(extent.items).map(|it| check(it, base, extent, screen));
    let more = words::more(story.checks.len(), extent.items).map(|more| item(&more, screen));
    section("Checks that do not pass:", shown.chain(more), screen)
}

fn check(
    ShownCheck { line, is_in_queue, why, failure_on_base, times_flaky }: &ShownCheck,
    base: &str,
    extent: Extent,
    screen: Screen,
) -> String {
    let (icon, state) = match line.state {
        Ci::Failing if line.is_cancelled => ("❌", "cancelled"),
        Ci::Failing => ("❌", "failed"),
        Ci::Pending | Ci::Passing => ("🟡", "pending"),
    };
    let place = if *is_in_queue { " in the merge queue" } else { "" };
    let optional = if line.is_optional { " (optional)" } else { "" };
    let mut text = item(&format!("{icon} {} {state}{place}{optional}", line.name), screen);
    text.extend(line.url.as_ref().map(|url| screen.address(INDENT, url)));
    if let Some(failure) = failure_on_base {
        text += &label(&format!("It also fails on {base}:"), screen);
        text.extend(failure.url.as_ref().map(|url| screen.address(INDENT, url)));
    }
    if *times_flaky > 0 && line.state == Ci::Failing {
        let commits = words::count(*times_flaky as usize, "commit");
        text += &label(&format!("Flaky here: it failed and then passed on {commits}."), screen);
    }
    text + &explanation(&extent.explanation(why), extent, screen)
}

fn label(text: &str, screen: Screen) -> String {
    screen.paragraph((INDENT, Tone::Neutral), text)
}

fn explanation(why: &Explanation, extent: Extent, screen: Screen) -> String {
    let mut text = String::new();
    text.extend(why.step.as_ref().map(|step| label(&format!("Step: {step}"), screen)));
    text.extend(why.summary.as_ref().map(|summary| quote(summary, extent, screen)));
    for Annotation { path, line, text: message } in &why.annotations {
        let line = line.map(|line| format!(":{line}")).unwrap_or_default();
        text += &label(&format!("{path}{line}"), screen);
        text += &barred(message.trim_end().lines(), screen);
    }
    if let Some(log) = &why.log {
        text += &(label("Log:", screen) + &barred(log.to_string().lines(), screen));
    }
    text
}
