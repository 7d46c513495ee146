//! Ending at once on a signal, with no child left running and no progress left on the screen.
//!
//! Nothing else needs cleaning up, since prwatch loses nothing wherever it is killed.

/// Starts to watch for the signals that would end the process. Later calls do nothing.
#[cfg(unix)]
pub fn watch() {
    use signal_hook::consts::{SIGALRM, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};

    static ONCE: std::sync::Once = std::sync::Once::new();
    ONCE.call_once(|| {
        let ignored = ignored_signals();
        let ending = [SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGALRM, SIGUSR1, SIGUSR2];
        let watched = ending.into_iter().filter(|signal| ignored & (1 << (signal - 1)) == 0);
        // Without the handlers a signal still ends the process, which loses nothing either.
        let Ok(mut signals) = signal_hook::iterator::Signals::new(watched) else { return };
        std::thread::spawn(move || {
            for signal in signals.forever() {
                let _no_children = crate::child::end_all();
                let _no_progress = super::progress::erase();
                // Dying of the signal, unlike an exit, also stops a loop in the calling shell.
                let _ = signal_hook::low_level::emulate_default_handler(signal);
            }
        });
    });
}

/// On Windows, Ctrl-C reaches every process of the console.
#[cfg(not(unix))]
pub fn watch() {}

/// Returns the mask of the signals that the parent had ignored, as `nohup` does. Only Linux tells.
#[cfg(unix)]
fn ignored_signals() -> u64 {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let mask = status.lines().find_map(|line| line.strip_prefix("SigIgn:"));
    mask.and_then(|mask| u64::from_str_radix(mask.trim(), 16).ok()).unwrap_or(0)
}
