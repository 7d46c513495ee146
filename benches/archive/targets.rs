//! What is measured, and against what. It prints Markdown tables, and fails if a target is missed.

use std::process::ExitCode;

use crate::machine::Machine;
use crate::meter::side_by_side;

const NEWEST_FIRST: &str = "ORDER BY occurred_at DESC, id DESC";
const LAST_MONTH: &str = "WHERE occurred_at >= strftime('%Y-%m-%dT%H:%M:%SZ', 'now', '-30 days')";

const FIGURES: [&str; 5] = [
    "stats --offline --since 11y",
    "stats --offline --since 11y --by month",
    "stats --offline --since 11y --by reviewer",
    "stats --offline --since 11y --by check",
    "report --offline --since 11y --format html",
];

pub fn run() -> ExitCode {
    // The last number is how often the whole log is printed, since short runs are noisier.
    let logs = [("10,000", 10_000, 51), ("100,000", 100_000, 11), ("1,000,000", 1_000_000, 5)]
        .map(|(label, deltas, runs)| (label, Machine::with_past(deltas), runs));
    let mut all_met = true;
    let mut verdict = |is_met: bool| {
        all_met &= is_met;
        if is_met { "met" } else { "MISSED" }
    };

    println!("| Size | Command | prwatch | `sqlite3` | Ratio | Peak memory | Target |");
    println!("| ---: | --- | ---: | ---: | ---: | ---: | --- |");
    for (label, log, whole_runs) in &logs {
        for (args, mode, filter, runs) in [
            ("history --since 30d", "-list", LAST_MONTH, 201),
            ("history --format csv", "-csv", "", *whole_runs),
            ("history --json", "-json", "", *whole_runs),
        ] {
            let query = format!("SELECT * FROM history {filter} {NEWEST_FIRST}");
            let [ours, shell] =
                side_by_side(runs, [&|| log.prwatch(args), &|| log.sqlite3(mode, &query)]);
            let ratio = ours.wall_ms / shell.wall_ms;
            let peak = ours.peak_mb;
            println!(
                "| {label} | `{args}` | {:.1} ms | {:.1} ms | {ratio:.2} | {peak:.1} MB | {} |",
                ours.wall_ms,
                shell.wall_ms,
                verdict(ratio <= 3.0 && peak < 30.0)
            );
        }
    }

    let [(_, small, _), (_, medium, _), (_, large, _)] = &logs;
    println!("\n| Command | prwatch | `sqlite3` | Ratio | Peak memory | Target |");
    println!("| --- | ---: | ---: | ---: | ---: | --- |");
    for args in FIGURES {
        let read_prs = || large.sqlite3("-list", "SELECT * FROM prs");
        let [ours, shell] = side_by_side(21, [&|| large.prwatch(args), &read_prs]);
        let ratio = ours.wall_ms / shell.wall_ms;
        println!(
            "| `{args}` | {:.1} ms | {:.1} ms | {ratio:.2} | {:.1} MB | {} |",
            ours.wall_ms,
            shell.wall_ms,
            ours.peak_mb,
            verdict(ratio <= 3.0 && ours.peak_mb < 60.0)
        );
    }

    println!("\n| Work | Small | Large | Ratio | At most | Target |");
    println!("| --- | ---: | ---: | ---: | ---: | --- |");
    let mut growth = |work: &str, [small, large]: [f64; 2], limit: f64| {
        let ratio = large / small;
        let verdict = verdict(ratio <= limit);
        println!("| {work} | {small:.1} ms | {large:.1} ms | {ratio:.2} | {limit} | {verdict} |");
    };
    for args in [FIGURES[0], FIGURES[4]] {
        let times = side_by_side(21, [&|| medium.prwatch(args), &|| large.prwatch(args)]);
        growth(&format!("`{args}`, 100,000 and 1,000,000"), times.map(|it| it.wall_ms), 12.0);
    }
    for args in ["status", "status --short", "show app#7 --offline", "check --quiet"] {
        let times = side_by_side(101, [&|| small.prwatch(args), &|| large.prwatch(args)]);
        growth(&format!("`{args}`, 10,000 and 1,000,000"), times.map(|it| it.wall_ms), 1.5);
    }
    large.unsee(200_000);
    let args = "status --short";
    let times = side_by_side(101, [&|| small.prwatch(args), &|| large.prwatch(args)]);
    growth(&format!("`{args}`, none and 200,000 unseen"), times.map(|it| it.wall_ms), 1.5);

    let [small, large] = [2_000, 20_000].map(Machine::with_career);
    let backfill = |machine: &Machine| {
        machine.forget();
        machine.prwatch("backfill")
    };
    let times = side_by_side(5, [&|| backfill(&small), &|| backfill(&large)]);
    growth("`backfill` of 2,000 and 20,000, CPU time", times.map(|it| it.cpu_ms), 12.0);

    let show = Machine::with_long_logs().prwatch("show 1");
    println!("\n| Work | Time | Peak memory | Target |\n| --- | ---: | ---: | --- |");
    println!(
        "| `show` with five logs of 50 MB | {:.0} ms | {:.1} MB | {} |",
        show.wall_ms,
        show.peak_mb,
        verdict(show.peak_mb < 100.0)
    );

    if all_met { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
