use super::*;
use crate::pull::Timestamp;

#[test]
fn each_version_tag_has_its_package() {
    for (expected, tags) in [
        (Some(""), "v1.2 1.0.0 V2.0.1 2024.10.1 4.3.0.Final v1.0-stable 5.2.9.RELEASE v3.0GA"),
        (Some("tokio-util"), "tokio-util-0.7.1 Tokio-Util-v0.7.1 crates/tokio-util/v0.7.1"),
        (Some("cli"), "@acme/cli@2.0.0 cli==0.3.1 cli/1.0 cli_1_0"),
        (Some("curl"), "curl-8_5_0"),
        (Some("go"), "go1.21.0"),
        (Some("archive"), "archive-1.2"),
        (None, "v1 build-77 latest v1.2.x v1.1.0rc2 1.0.0b1 stable v1.2-3"),
        (None, "v1.1.0-rc.1.2 nightly-2026.1.15 v5.0.0-BETA.1 alpha_1.0 preview/1.2"),
    ] {
        for tag in tags.split(' ') {
            assert_eq!(package(tag).as_deref(), expected, "{tag}");
        }
    }
}

#[test]
fn the_package_that_was_changed_counts_or_else_the_main_one() {
    for (tags, path, expected) in [
        ("core-1.0 Util-0.1 v2.0", "crates/util/src/lib.rs", "Util-0.1"),
        ("core-1.0 util-0.1 v2.0", "core/util/a.rs", "core-1.0 util-0.1"),
        ("core-1.0 core-1.1 v2.0", "core", "v2.0"),
        ("core-1.0 core-1.1 util-0.1", "README.md", "core-1.0 core-1.1"),
        ("a b c d helper-0.1", "README.md", "helper-0.1"),
        ("a b c d e helper-0.1", "README.md", ""),
    ] {
        let tag = |name: &str| Tag { name: name.into(), commit: "".into(), at: Timestamp::MIN };
        let tags = Vec::from_iter(tags.split(' ').map(tag));
        let names = counting(&tags, &folders(&[path.into()])).into_iter().map(|tag| &*tag.name);
        assert_eq!(Vec::from_iter(names).join(" "), expected, "{path}");
    }
}

#[test]
fn a_tags_name_cannot_leave_its_address() {
    let release = Release { tag: "@a/b#?%é-1.0".into(), at: Timestamp::MIN };
    let anchor = candidate(&release).finding.anchor.unwrap();
    assert_eq!(anchor, "/releases/tag/%40a%2Fb%23%3F%25%C3%A9-1.0");
}
