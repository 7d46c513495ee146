//! `prwatch status`.

use crate::cli::StatusArgs;
use crate::config::setup::Setup;
use crate::engine;
use crate::error::Result;
use crate::model::{Status, Timestamp};
use crate::render::json::StatusJson;
use crate::render::{self, Screen, advice};
use crate::store::Store;
use crate::system::output::{print, print_json, remark};

pub fn run(args: &StatusArgs, setup: &Setup) -> Result<()> {
    let status = match Store::open_to_read(&setup.database)? {
        Some(store) => engine::status(&store, &setup.config.ignore)?,
        None => Status::default(),
    };
    if status.accounts.is_empty() {
        remark(advice::NO_DATABASE);
    }
    if args.json {
        print_json(&StatusJson::from(&status))?;
    } else if !status.accounts.is_empty() {
        print(render::status::text(&status, Timestamp::now(), Screen::stdout()))?;
    }
    Ok(())
}
