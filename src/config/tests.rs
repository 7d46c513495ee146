use super::*;
use crate::model::Kind;

const CLEAN: &str = "stale_days = 3\nprune_days = 30\ndatabase = 'prs.db'\n\
                     hosts = [\"GHE.example.com\"]\nignore = [\"octo/*\"]\n\
                     ignore_kinds = [\"stale\"]\nbots = [\"RustBot\", \"@ci[bot]\"]\n";

fn load(bytes: impl Into<Vec<u8>>) -> Result<Config, Mistake> {
    parse(&decode(bytes.into())?, Path::new("/etc/prwatch/config.toml"))
}

#[test]
fn every_key_is_read() {
    let config = load(CLEAN).unwrap();
    let (stale_after, prune_after) = (TimeDelta::days(3), TimeDelta::days(30));
    let bots = ["ci".into(), "rustbot".into()].into();
    assert_eq!(config.rules, Rules { stale_after, prune_after, bots });
    assert_eq!(config.database, Some("/etc/prwatch/prs.db".into()));
    assert_eq!(config.hosts, ["ghe.example.com".parse().unwrap()]);
    assert_eq!((config.ignore.selectors.len(), config.ignore.kinds), (1, vec![Kind::Stale]));
}

#[test]
fn the_way_it_was_saved_makes_no_difference() {
    let notepad = format!("\u{feff}{}", CLEAN.replace('\n', "\r\n"));
    let saved: [Vec<u8>; 7] = [
        notepad.clone().into(),
        notepad.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        notepad.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        CLEAN.trim_end().into(),
        CLEAN.replace('\n', "\r").into(),
        CLEAN.replace('\n', "  # café\n\n\t").into(),
        CLEAN.replace(" = ", "=").replace("]\n", ",\n]\n").into(),
    ];
    for bytes in saved {
        assert_eq!(format!("{:?}", load(bytes)), format!("{:?}", load(CLEAN)));
    }
}

#[test]
fn a_mistake_names_its_key_and_cause() {
    for (text, expected) in [
        ("stale_dayz = 3", "`stale_dayz` is not a key"),
        ("[prwatch]\nstale_days = 3", "`prwatch` is not a key"),
        ("stale_days = 0", "`stale_days`: expected a whole number"),
        ("prune_days = \"30\"", "`prune_days`: expected a whole number"),
        ("\nstale_days = two", "line 2, `stale_days`"),
        ("stale_days: 3", "line 1, `stale_days`"),
        ("stale_days = 1\nstale_days = 2", "line 2, `stale_days`: duplicate"),
        ("bots = [\n  “rustbot”,\n]", "line 2, `bots`: it has a curly quote"),
        ("stale_days\u{a0}= 3", "`stale_days`: it has a curly quote or a special space (U+00A0)"),
        ("bots = [\"a, b\"]", "`bots`: entry 1"),
        ("hosts = \"github.com\"", "`hosts`: expected a list"),
        ("hosts = [\"--help\"]", "expected a host name"),
        ("ignore = [\"a/b\", \"a/[\"]", "`ignore`: entry 2"),
        ("ignore_kinds = [\"merge\"]", "use merged, closed"),
        ("database = \"C:\\notes\"", "single quotes"),
        ("database = \"\"", "`database`: expected a path"),
    ] {
        let message = load(text).unwrap_err().to_string();
        assert!(message.contains(expected), "{text:?} gave {message:?}");
    }
    assert!(matches!(load(*b"# caf\xe9"), Err(Mistake::Encoding)));
}

#[test]
fn a_pasted_secret_is_not_repeated() {
    for text in ["token = \"ghp_secret\"", "token = ghp_secret", "ghp_secret"] {
        assert!(!load(text).unwrap_err().to_string().contains("ghp_secret"), "{text}");
    }
}
