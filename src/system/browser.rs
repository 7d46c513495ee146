//! Opening a page in the browser.

use std::path::Path;
use std::process::Command;

use crate::config::variable;
use crate::error::{Error, Result};
use crate::pull::is_web_address;

pub fn open(url: &str) -> Result<()> {
    let chosen = variable("GH_BROWSER").or_else(|| variable("BROWSER"));
    let opened = match chosen {
        _ if !is_web_address(url) => Err("it is not a web address".into()),
        Some(command) => run(&command.to_string_lossy(), url),
        None => webbrowser::open(url).map_err(|error| error.to_string()),
    };
    opened.map_err(|problem| Error::System {
        cause: format!("{url} could not be opened: {problem}"),
        hint: "Set BROWSER or GH_BROWSER to a browser's command, or open the address yourself.",
    })
}

/// The browser keeps the terminal, since it may be one that runs there.
fn run(command: &str, url: &str) -> Result<(), String> {
    let is_a_path = Path::new(command).is_file();
    let words = if is_a_path { Some(vec![command.into()]) } else { shlex::split(command) };
    let Some([program, args @ ..]) = words.as_deref() else {
        return Err("the browser's command has an unclosed quote".into());
    };
    match Command::new(program).args(args.iter().filter(|arg| *arg != "%s")).arg(url).status() {
        Ok(status) if status.success() => Ok(()),
        Ok(status) => Err(format!("{program} ended with {status}")),
        Err(error) => Err(format!("{program}: {error}")),
    }
}
