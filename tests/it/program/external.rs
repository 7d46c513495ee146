//! Tests that need more than Rust. `.ci/run` installs what they need and runs them.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::process::Command;
use std::{env, fs};

use apollo_compiler::validation::Valid;
use apollo_compiler::{ExecutableDocument, Schema};
use insta::assert_snapshot;
use prwatch::github::Query;
use prwatch::pull::Feature;
use serde_json::Value;
use strum::VariantArray;

use super::check::eventful;
use super::sandbox::{ENTERPRISE, Sandbox, lines};
use super::unix::in_project;
use crate::fake::{Fault, Sight};

pub fn installed(program: &str) -> PathBuf {
    let mut paths: Vec<_> = env::split_paths(&env::var_os("PATH").unwrap()).collect();
    paths.iter_mut().for_each(|folder| folder.push(program));
    paths.into_iter().find(|path| path.exists()).unwrap_or_else(|| panic!("install {program}"))
}

/// The fenced blocks of one language in a page of the manual.
fn blocks(page: &str, language: &str) -> Vec<String> {
    let text = fs::read_to_string(in_project(page)).unwrap();
    let fenced = text.split("```").skip(1).step_by(2);
    fenced.filter_map(|block| Some(block.strip_prefix(&format!("{language}\n"))?.into())).collect()
}

#[test]
#[ignore = "needs GitHub's schema: npm install --prefix tests/node"]
fn every_query_is_valid_today_and_before_enterprise_server_3_10() {
    let newer = Feature::VARIANTS.iter().copied().filter(|it| *it != Feature::TeamNames);
    // Every switch is on, so that the whole of each query is validated.
    let mut variables = serde_json::json!({ "id_0": 0, "id_1": 0, "threads_0": 0 });
    for file in fs::read_dir(in_project("src/github/queries")).unwrap() {
        for line in fs::read_to_string(file.unwrap().path()).unwrap().lines() {
            if let Some(switch) = line.trim().strip_prefix("#if ") {
                variables[switch] = true.into();
            }
        }
    }
    for (package, lacks) in [("schema-current", BTreeSet::new()), ("schema-2023", newer.collect())]
    {
        let path = in_project(&format!("tests/node/node_modules/{package}/schema.graphql"));
        // The published schema repeats a few fields, which is no concern of the queries.
        let schema = Schema::parse(fs::read_to_string(&path).unwrap(), &path);
        let schema = Valid::assume_valid(schema.unwrap_or_else(|invalid| invalid.partial));
        for query in Query::VARIANTS.iter().copied() {
            let document = ExecutableDocument::parse_and_validate(
                &schema,
                query.text(&variables, &lacks),
                "query",
            );
            let document =
                document.unwrap_or_else(|invalid| panic!("{package}: {}", invalid.errors));
            assert!(document.operations.get(Some(query.into())).unwrap().is_query());
        }
    }
}

#[test]
#[ignore = "needs the real gh"]
fn the_real_gh_carries_news_and_failures() {
    let sandbox = eventful();
    let expected = sandbox.ok("check --all --reader stand-in");

    let sandbox = eventful();
    sandbox.install("gh", &format!(r#"exec '{}' "$@""#, installed("gh").display()));
    // This setting sends every request of gh to the fake's socket.
    let socket = sandbox.path("socket");
    sandbox.server.listen_on(&socket);
    sandbox.write(
        ".config/gh/config.yml",
        format!("version: '1'\nhttp_unix_socket: {}\n", socket.display()),
    );
    let run = |args: &str| {
        let noise = [("GH_FORCE_TTY", "1"), ("CLICOLOR_FORCE", "1"), ("GH_DEBUG", "api")];
        sandbox.finish(sandbox.prwatch(args).envs(noise).env("GH_TELEMETRY", "false"))
    };
    assert_eq!(run("check").code, Some(4));

    let login = |host| format!("{host}:\n  user: mona\n  oauth_token: not-a-token\n");
    sandbox.write(".config/gh/hosts.yml", ["github.com", ENTERPRISE].map(login).concat());
    for (fault, code) in
        [(Fault::BadCredentials, 4), (Fault::RateLimited, 1), (Fault::SignInPage, 1)]
    {
        sandbox.github().faults = [Some(fault)].into();
        assert_eq!(run("check").code, Some(code), "{fault:?}");
    }
    sandbox.github().faults =
        [Fault::BadGateway, Fault::CutShort, Fault::Throttled(1)].map(Some).into();
    assert_eq!(run("check --all").stdout, expected);

    sandbox.server.world(ENTERPRISE).open("corp/api", "Hidden").sight = Sight::SingleSignOn;
    let hidden = run(&format!("check --host {ENTERPRISE}"));
    assert!(hidden.code == Some(3) && hidden.stdout.contains("single sign-on"), "{hidden}");
    assert_eq!(run("doctor").code, Some(0));
}

#[test]
#[ignore = "needs the stock sqlite3"]
fn every_query_in_the_manual_works_in_the_stock_sqlite3() {
    let sandbox = eventful();
    sandbox.github().open("octo/lib", "Quick").review("erin", "APPROVED").wait(7200).merge("erin");
    sandbox.github().open("octo/lib", "Waiting").ask("erin");
    sandbox.ok("check");
    let results = blocks("docs/database.md", "sql").into_iter().map(|query| {
        let mut sqlite3 = sandbox.command(installed("sqlite3"));
        // The fake's world is in the past, so that is where "now" must be.
        let run = sandbox.finish(
            sqlite3
                .arg("-header")
                .arg(sandbox.database())
                .arg(query.replace("'now'", "'2020-03-17'")),
        );
        assert!(run.code == Some(0) && !run.stdout.is_empty(), "{query}{run}");
        format!("{query}\n{}", run.stdout)
    });
    assert_snapshot!(results.collect::<Vec<_>>().join("\n"));
}

#[test]
#[ignore = "needs the stock sqlite3"]
fn the_manuals_backup_and_restore_lose_nothing() {
    let sandbox = Sandbox::with_pending_merge();
    let scripts = blocks("docs/database.md", "sh");
    let run = |word| {
        let script = scripts.iter().find(|script| script.contains(word)).unwrap();
        sandbox.finish(&mut sandbox.shell(script)).code
    };
    assert_eq!((run(".restore"), run(".backup")), (Some(1), Some(0)));
    fs::remove_dir_all(sandbox.path("data")).unwrap();
    assert_eq!((run(".restore"), sandbox.run("doctor").code), (Some(0), Some(0)));
    sandbox.assert_merge_is_still_news();
}

#[test]
#[ignore = "needs node and the MCP clients: npm install --prefix tests/node"]
fn both_official_mcp_clients_accept_every_tool() {
    for package in ["sdk", "client"] {
        let sandbox = eventful();
        let mut node = sandbox.command(installed("node"));
        let run = sandbox.finish(node.arg(in_project("tests/node/client.mjs")).arg(package));
        let results: Value = serde_json::from_str(&run.stdout).unwrap_or_else(|_| panic!("{run}"));
        assert_eq!(lines(&results["pr_watch"]["deltas"]), sandbox.news(""));
        assert_eq!(results["pr_history"]["deltas"], sandbox.json("history"));
        assert_eq!(results["pr_status"]["open"], sandbox.json("status")["open"]);
        assert_eq!(results["pr_show"]["title"], "Cache templates");
        assert_eq!(results["pr_wait"]["result"], "timeout");
    }
}

#[test]
#[ignore = "needs Chromium, node and puppeteer-core: npm install --prefix tests/node"]
fn the_page_fits_a_phone_and_a_desktop_in_light_and_dark() {
    let sandbox = Sandbox::new();
    sandbox.github().career(400);
    sandbox
        .github()
        .open("octo/a-repository-with-a-very-long-name-indeed", &"long".repeat(50))
        .merge("carol");
    sandbox.ok("backfill");
    for period in ["--since 2019-01 --until 2019-02", "--since 2020-03 --until 2021-06"] {
        sandbox.write("page.html", sandbox.ok(&format!("report --format html {period}")));
        let mut node = sandbox.command(installed("node"));
        node.args([
            in_project("tests/node/page.mjs"),
            installed("chromium"),
            sandbox.path("page.html"),
        ]);
        let run = sandbox.finish(&mut node);
        assert_eq!(run.code, Some(0), "{run}");
    }
}

#[test]
#[ignore = "takes minutes: it builds the release from the package"]
fn the_package_installs_prwatch_alone_and_that_runs_a_check() {
    let sandbox = Sandbox::with_pending_merge();
    let script = r#"set -e
        "$CARGO" package --quiet --locked --allow-dirty --no-verify --target-dir "$1"
        cd "$1" && tar -xzf package/prwatch-*.crate
        "$CARGO" install --quiet --locked --path prwatch-* --root installed"#;
    let mut shell = Command::new("sh");
    shell.args(["-c", script, "sh"]).arg(sandbox.path("package")).env("CARGO", env!("CARGO"));
    assert!(shell.current_dir(in_project("")).status().unwrap().success());

    let installed = sandbox.path("package/installed/bin");
    assert_eq!(fs::read_dir(&installed).unwrap().count(), 1);
    let run = sandbox.finish(sandbox.command(installed.join("prwatch")).arg("check"));
    assert!(run.code == Some(0) && run.stdout.contains("Merged (1)"), "{run}");
}
