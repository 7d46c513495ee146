//! What a scheduler is to run, so that it works in the scheduler's bare environment.

use std::env;
use std::ffi::{OsStr, OsString};
use std::hash::{BuildHasher, RandomState};
use std::path::{self, Path, PathBuf};

use itertools::Itertools;

use crate::config::{Paths, Setup, variable};
use crate::error::{Error, Result};
use crate::github::Failure;
use crate::query::Interval;
use crate::render::plain;
use crate::system::SESSION_BUS;

pub const READER: &str = "notify";

// These tell where `gh`'s and prwatch's files are, and how to reach GitHub. None holds a token.
const PATHS: [&str; 5] =
    ["GH_CONFIG_DIR", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "SSL_CERT_FILE", "SSL_CERT_DIR"];
const HOSTS: [&str; 7] =
    ["GH_HOST", "HTTPS_PROXY", "https_proxy", "HTTP_PROXY", "http_proxy", "NO_PROXY", "no_proxy"];

#[derive(Clone, Debug)]
pub struct Entry {
    /// The program's absolute path, and its arguments.
    pub(super) command: Vec<String>,
    pub(super) environment: Vec<(&'static str, String)>,
    /// The variables that are not passed on, since they may hold a password.
    pub withheld: Vec<&'static str>,
    pub(super) every: Interval,
    /// The first minute of each hour. It is random, so that not all users ask GitHub at once.
    pub(super) first_minute: u32,
}

impl Entry {
    pub fn new(setup: &Setup, paths: &Paths, every: Interval) -> Result<Self> {
        let (secret, environment): (Vec<_>, _) = environment(setup)?
            .into_iter()
            .partition(|(name, value)| HOSTS.contains(name) && value.contains('@'));
        let withheld = secret.into_iter().map(|(name, _)| name).collect();
        let mut command = vec![text(own_path()?.as_os_str())?];
        command
            .extend(["check", "--quiet", "--notify", "--reader", READER, "--db"].map(String::from));
        command.push(text(setup.database.as_os_str())?);
        if let Some(config) = paths.named_config().and_then(|config| path::absolute(config).ok()) {
            command.extend(["--config".into(), text(config.as_os_str())?]);
        }
        let random = RandomState::new().hash_one(()) % u64::from(every.minutes());
        Ok(Self { command, environment, withheld, every, first_minute: random as u32 })
    }

    pub(super) fn minutes(&self) -> impl Iterator<Item = u32> {
        (self.first_minute..60).step_by(self.every.minutes() as usize)
    }
}

fn environment(setup: &Setup) -> Result<Vec<(&'static str, String)>> {
    let mut environment = vec![("PATH", text(&search_path(setup)?)?)];
    for name in PATHS {
        let Some(value) = variable(name) else { continue };
        // A scheduler starts in another folder than this. Only `SSL_CERT_DIR` has several paths.
        let paths: Vec<_> = if name == "SSL_CERT_DIR" {
            env::split_paths(&value).flat_map(path::absolute).collect()
        } else {
            path::absolute(&value).into_iter().collect()
        };
        let joined = env::join_paths(&paths).unwrap_or(value);
        environment.push((name, text(&joined)?));
    }
    for name in HOSTS {
        // The message for a bad value would repeat it, password and all.
        environment.extend(
            variable(name).map(|value| (name, plain(value.to_string_lossy().trim()).into_owned())),
        );
    }
    if let Some(bus) = variable(SESSION_BUS) {
        // The bus gets another `guid` at each login, even where its path stays.
        let bus = text(&bus)?;
        let lasting = bus.split(',').filter(|part| !part.starts_with("guid=")).join(",");
        environment.push((SESSION_BUS, lasting));
    }
    Ok(environment)
}

/// Returns a `PATH` with the folders of `gh` and the notifier, and then the system's own.
fn search_path(setup: &Setup) -> Result<OsString> {
    let gh = on_path("gh").ok_or(Error::on_host(None, Failure::GhMissing))?;
    let notifier = setup.config.notify_command.first().and_then(|program| on_path(program));
    let usual: &[&str] = if cfg!(unix) { &["/usr/local/bin", "/usr/bin", "/bin"] } else { &[] };
    let own = [&gh].into_iter().chain(&notifier).filter_map(|program| program.parent());
    Ok(env::join_paths(own.chain(usual.iter().map(Path::new)).unique()).unwrap_or_default())
}

/// A link on the `PATH` outlives an upgrade, where the file that it leads to may not.
pub fn own_path() -> Result<PathBuf> {
    let own = env::current_exe().map_err(|error| Error::System {
        cause: format!("prwatch cannot tell where it is installed: {error}"),
        hint: "Run it by its full path.",
    })?;
    let is_same = |found: &PathBuf| {
        found.canonicalize().is_ok_and(|found| own.canonicalize().is_ok_and(|own| found == own))
    };
    Ok(on_path("prwatch").filter(is_same).unwrap_or(own))
}

fn on_path(program: &str) -> Option<PathBuf> {
    let file = format!("{program}{}", env::consts::EXE_SUFFIX);
    let found = env::split_paths(&env::var_os("PATH")?)
        .map(|folder| folder.join(&file))
        .find(|file| file.is_file())?;
    path::absolute(found).ok()
}

fn text(value: &OsStr) -> Result<String> {
    let text = value.to_str().filter(|text| !text.contains(char::is_control));
    text.map(Into::into).ok_or_else(|| Error::BadInput {
        cause: format!(
            "a scheduler cannot be given {value:?}, which has a control character or is not UTF-8"
        ),
        hint: "Use a path without that.",
    })
}
