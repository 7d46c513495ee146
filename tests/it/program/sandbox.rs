//! One user's machine: an empty home, a stand-in `gh`, and the fake GitHub behind it.

use std::path::{MAIN_SEPARATOR_STR, Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::sync::{LazyLock, MutexGuard};
use std::{env, fmt, fs};

use rusqlite::Connection;
use serde_json::Value;
use tempfile::TempDir;

use crate::fake::relay::ADDRESS_VARIABLE;
use crate::fake::{START, Server, World};
use crate::rig::rows;

pub const PRWATCH: &str = env!("CARGO_BIN_EXE_prwatch");
pub const ENTERPRISE: &str = "ghe.example.com";

/// Plain `cargo test` builds it, but with a filter or `--test` it does not.
static STAND_IN: LazyLock<PathBuf> = LazyLock::new(|| {
    let path = Path::new(PRWATCH)
        .with_file_name("examples")
        .join("fake_gh")
        .with_extension(env::consts::EXE_EXTENSION);
    if !path.exists() {
        let release = (!cfg!(debug_assertions)).then_some("--release");
        let args = ["build", "--example", "fake_gh"];
        assert!(Command::new(env!("CARGO")).args(args).args(release).status().unwrap().success());
    }
    path
});

pub struct Sandbox {
    pub server: Server,
    home: TempDir,
}

pub struct Run {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Sandbox {
    pub fn new() -> Self {
        let worlds = ["github.com", ENTERPRISE].map(|host| World::new(host, START));
        let sandbox = Self { server: Server::start(worlds), home: tempfile::tempdir().unwrap() };
        fs::create_dir(sandbox.path("bin")).unwrap();
        #[cfg(unix)]
        sandbox.furnish(&STAND_IN);
        #[cfg(windows)]
        {
            fs::copy(&*STAND_IN, sandbox.path("bin/gh.exe")).unwrap();
            // No variable moves the default config on Windows, so an empty one is named.
            sandbox.configure("");
        }
        sandbox
    }

    /// Two pull requests have been seen, and the first has since been merged.
    pub fn with_pending_merge() -> Self {
        let sandbox = Self::new();
        sandbox.github().open_many(2, |_| {});
        sandbox.ok("check");
        sandbox.github()[0].merge("carol");
        sandbox
    }

    pub fn assert_merge_is_still_news(&self) {
        self.github().outage = None;
        assert_eq!(self.news(""), ["merged octo/app#1"]);
        assert_eq!(self.sql("SELECT count(*) FROM history WHERE kind = 'merged'"), ["1"]);
    }

    pub fn github(&self) -> MutexGuard<'_, World> {
        self.server.world("github.com")
    }

    pub fn path(&self, relative: &str) -> PathBuf {
        self.home.path().join(relative.replace('/', MAIN_SEPARATOR_STR))
    }

    pub fn database(&self) -> PathBuf {
        self.path("data/prwatch.db")
    }

    pub fn write(&self, relative: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(relative).parent().unwrap()).unwrap();
        fs::write(self.path(relative), content).unwrap();
    }

    pub fn configure(&self, toml: &str) {
        self.write("config.toml", toml);
    }

    pub fn command(&self, program: impl AsRef<Path>) -> Command {
        let mut command = Command::new(program.as_ref());
        command.env_clear().current_dir(self.home.path()).stdin(Stdio::null());
        command.env("HOME", self.home.path()).env("TMPDIR", self.home.path()).env("TZ", "UTC");
        let system: &[PathBuf] = if cfg!(unix) { &["/usr/bin".into(), "/bin".into()] } else { &[] };
        command
            .env("PATH", env::join_paths([&self.path("bin")].into_iter().chain(system)).unwrap());
        // Windows has no sockets without the first, and looks for temporary files in the second.
        command
            .envs(env::var_os("SYSTEMROOT").map(|root| ("SYSTEMROOT", root)))
            .env("TMP", self.home.path());
        command.env(ADDRESS_VARIABLE, &self.server.address).env("PRWATCH_DB", self.database());
        // Without this, a notification would look for the real desktop's bus.
        command.env("XDG_RUNTIME_DIR", self.home.path());
        if self.path("config.toml").exists() {
            command.env("PRWATCH_CONFIG", self.path("config.toml"));
        }
        command
    }

    /// The arguments are split at spaces.
    pub fn prwatch(&self, args: &str) -> Command {
        let mut command = self.command(PRWATCH);
        command.args(args.split_whitespace());
        command
    }

    pub fn finish(&self, command: &mut Command) -> Run {
        let Output { status, stdout, stderr } = command.output().unwrap();
        let home = self.home.path().to_str().unwrap();
        let [stdout, stderr] = [stdout, stderr]
            .map(|it| with_unix_paths(&String::from_utf8(it).unwrap().replace(home, "~")));
        Run { code: status.code(), stdout, stderr }
    }

    pub fn run(&self, args: &str) -> Run {
        self.finish(&mut self.prwatch(args))
    }

    pub fn ok(&self, args: &str) -> String {
        let run = self.run(args);
        assert_eq!(run.code, Some(0), "prwatch {args}\n{run}");
        run.stdout
    }

    pub fn json(&self, args: &str) -> Value {
        serde_json::from_str(&self.ok(&format!("{args} --json"))).unwrap()
    }

    pub fn news(&self, flags: &str) -> Vec<String> {
        lines(&self.json(&format!("check {flags}"))["deltas"])
    }

    /// Returns each row with its cells joined by `|`.
    pub fn sql(&self, query: &str) -> Vec<String> {
        rows(&Connection::open(self.database()).unwrap(), query).unwrap()
    }
}

/// Hides the years since the fake's time, which commands without network count to the real today.
pub fn timeless(text: &str) -> String {
    let parts: Vec<_> = text.split(" years").collect();
    let (last, others) = parts.split_last().unwrap();
    let others =
        others.iter().map(|part| part.trim_end_matches(|c: char| c.is_numeric() || c == '.'));
    others.chain([*last]).collect::<Vec<_>>().join("N years")
}

/// Returns an array of deltas as `kind key` lines.
pub fn lines(deltas: &Value) -> Vec<String> {
    let line = |it: &Value| format!("{} {}", it["kind"], it["key"]).replace('"', "");
    deltas.as_array().unwrap().iter().map(line).collect()
}

impl fmt::Display for Run {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "exit {}", self.code.map_or("by a signal".into(), |code| code.to_string()))?;
        for (name, text) in [("stdout", &self.stdout), ("stderr", &self.stderr)] {
            if !text.is_empty() {
                write!(f, "--- {name}\n{text}")?;
            }
        }
        Ok(())
    }
}

/// Spells the paths under the home with slashes, so that a snapshot serves every platform.
fn with_unix_paths(text: &str) -> String {
    let words = text
        .split(' ')
        .map(|word| if word.contains("~\\") { word.replace('\\', "/") } else { word.into() });
    Vec::from_iter(words).join(" ")
}
