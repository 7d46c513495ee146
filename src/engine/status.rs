//! What is open and what is unseen, from the database alone.

use crate::error::Result;
use crate::model::filter::Ignore;
use crate::model::{Account, Delta, Overview, Reader, Status};
use crate::store::Store;

pub fn status(store: &Store, ignore: &Ignore) -> Result<Status> {
    let mut accounts = store.accounts()?;
    accounts.retain(|account| account.checked_at.is_some());
    let mut unseen = 0;
    each_unseen(store, &Reader::cli(), ignore, |_| unseen += 1)?;
    Ok(Status { overview: overview(store, &accounts, ignore)?, accounts, unseen })
}

pub(super) fn each_unseen(
    store: &Store,
    reader: &Reader,
    ignore: &Ignore,
    mut visit: impl FnMut(Delta),
) -> Result<()> {
    Ok(store.news_after(store.place(reader)?, |delta| {
        if !ignore.hides_delta(&delta) {
            visit(delta);
        }
    })?)
}

pub(super) fn overview<'a>(
    store: &Store,
    accounts: impl IntoIterator<Item = &'a Account>,
    ignore: &Ignore,
) -> Result<Overview> {
    let mut shown = Vec::new();
    for account in accounts {
        let open = store.open_pull_requests(account)?.into_iter();
        shown.extend(open.filter(|it| !ignore.hides(&it.pull.key)));
    }
    let (unresolved, mut open): (Vec<_>, Vec<_>) =
        shown.into_iter().partition(|it| it.is_unresolved);
    open.sort_by(|a, b| a.pull.key.cmp(&b.pull.key));
    Ok(Overview { open, unresolved: unresolved.len() })
}
