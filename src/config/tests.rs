use chrono::TimeDelta;

use crate::diff::Kind;
use crate::testing::seeded;
use proptest::prelude::*;

use super::*;

const CLEAN: &str = "stale_days = 3\nprune_days = 30\ndatabase = 'prs.db'\n\
                     hosts = [\"GHE.example.com\"]\nignore = [\"octo\"]\n\
                     ignore_kinds = [\"stale\"]\nignore_checks = [\"Lint\"]\n\
                     bots = [\"RustBot\", \"@ci[bot]\"]\npeople = [\"AB-bot\"]\n\
                     accept_hidden = true\nreviews = false\nquotes = false\n\
                     notify_command = [\"curl\", \"-d\"]\n";

fn load(bytes: impl AsRef<[u8]>) -> Result<Config, Mistake> {
    file::parse(bytes.as_ref(), Path::new("folder/config.toml"))
}

#[test]
fn every_key_is_read() {
    assert!(CLEAN.lines().map(|line| line.split(' ').next().unwrap()).eq(KEYS.map(|(key, _)| key)));
    let Config { settings, database, hosts, ignore, quotes, notify_command, .. } =
        load(CLEAN).unwrap();
    assert_eq!((quotes, settings.watches_reviews), (Quotes::Nowhere, false));
    assert_eq!(
        (settings.stale_after, settings.prune_after),
        (TimeDelta::days(3), TimeDelta::days(30))
    );
    assert!(
        settings.bots.bots.iter().eq(["ci", "rustbot"])
            && settings.bots.people.iter().eq(["ab-bot"])
    );
    assert!(settings.accept_hidden && settings.ignores_check("lint"));
    assert_eq!(database, Some("folder/prs.db".into()));
    assert_eq!(hosts, ["ghe.example.com".parse().unwrap()]);
    assert_eq!((ignore.selectors.len(), ignore.kinds), (1, vec![Kind::Stale]));
    assert_eq!(notify_command, ["curl", "-d"]);
}

#[test]
fn the_way_it_was_saved_makes_no_difference() {
    let notepad = format!("\u{feff}{}", CLEAN.replace('\n', "\r\n"));
    let saved: [Vec<u8>; 6] = [
        notepad.clone().into(),
        notepad.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        notepad.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        CLEAN.trim_end().into(),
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
        ("ignore_kinds = [“stale”]", "line 1, `ignore_kinds`"),
        ("bots = [\"a, b\"]", "`bots`: entry 1"),
        ("hosts = \"github.com\"", "`hosts`: expected a list"),
        ("hosts = [\"--help\"]", "expected a host name"),
        ("ignore = [\"a/b\", \"a/[\"]", "`ignore`: entry 2"),
        ("ignore_kinds = [\"merge\"]", "the kinds merged, landed"),
        ("database = \"C:\\notes\"", "single quotes"),
        ("database = \"\"", "`database`: expected a path"),
        ("accept_hidden = \"yes\"", "`accept_hidden`: expected true or false"),
        ("notify_command = []", "`notify_command`: expected"),
        ("notify_command = \"curl -d\"", "`notify_command`: expected a program and its arguments"),
    ] {
        let message = load(text).unwrap_err().to_string();
        assert!(message.contains(expected), "{text:?} gave {message:?}");
    }
    assert!(matches!(load(b"# caf\xe9"), Err(Mistake::Encoding)));
}

#[test]
fn a_thousand_globs_are_the_limit() {
    let config =
        |checks| format!("ignore = [{}]\nignore_checks = [{checks}]", "'a*', 'b',".repeat(1000));
    assert!(load(config("'lint'")).is_ok());
    assert!(matches!(load(config("'lint*'")), Err(Mistake::TooManyGlobs)));
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn no_message_repeats_a_secret_or_a_huge_line(
        key in prop::sample::select(&KEYS[..]),
        shape in prop::sample::select(
            &["K = S", "K = 'S'", "K = ['S #']", "S", "S = 1", "[S]", "K.S = 1"][..]
        ),
        copies in prop::sample::select(&[1, 2000][..]),
    ) {
        let secret = "ghp_a1b2c3d4e5f6g7h8i9j0k1l2m3n4o5p6q7r8".repeat(copies);
        if let Err(mistake) = load(shape.replace('K', key.0).replace('S', &secret)) {
            let message = mistake.to_string();
            prop_assert!(!message.contains("a1b2") && message.len() < 400, "{}", message);
        }
    }
}
