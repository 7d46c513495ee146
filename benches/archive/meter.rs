//! Measuring one command. A process of its own runs it, since the system's figures are totals
//! over all of a process's children.

use std::process::{Command, ExitCode, Stdio};
use std::time::Instant;

use nix::sys::resource::{UsageWho, getrusage};
use nix::sys::time::TimeValLike;
use serde::{Deserialize, Serialize};

pub const FLAG: &str = "--meter";

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Usage {
    pub wall_ms: f64,
    pub cpu_ms: f64,
    pub peak_mb: f64,
}

pub fn run(command: &[String]) -> ExitCode {
    let start = Instant::now();
    let status = Command::new(&command[0]).args(&command[1..]).stdout(Stdio::null()).status();
    let wall_ms = start.elapsed().as_secs_f64() * 1e3;
    assert!(status.unwrap().success(), "{command:?} failed");

    let usage = getrusage(UsageWho::RUSAGE_CHILDREN).unwrap();
    let cpu_ms = (usage.user_time() + usage.system_time()).num_microseconds() as f64 / 1e3;
    let rss_unit = if cfg!(target_os = "macos") { 1.0 } else { 1024.0 };
    let peak_mb = usage.max_rss() as f64 * rss_unit / 1e6;
    println!("{}", serde_json::to_string(&Usage { wall_ms, cpu_ms, peak_mb }).unwrap());
    ExitCode::SUCCESS
}

/// Runs the two in turn, so that both meet the same noise, and takes the median times and the
/// highest peak of each.
pub fn side_by_side(runs: usize, pair: [&dyn Fn() -> Usage; 2]) -> [Usage; 2] {
    let samples: Vec<_> = (0..runs).map(|_| pair.map(|measure| measure())).collect();
    [0, 1].map(|side| {
        let sorted = |field: fn(Usage) -> f64| {
            let mut values: Vec<_> = samples.iter().map(|pair| field(pair[side])).collect();
            values.sort_by(f64::total_cmp);
            values
        };
        Usage {
            wall_ms: sorted(|usage| usage.wall_ms)[runs / 2],
            cpu_ms: sorted(|usage| usage.cpu_ms)[runs / 2],
            peak_mb: sorted(|usage| usage.peak_mb)[runs - 1],
        }
    })
}
