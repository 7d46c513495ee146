//! Copying every row that can still be read from a damaged file.
//!
//! A table is read in the ordinary way if that works. Otherwise its rows are picked from the file's
//! leaf pages, which needs neither the header, nor the schema, nor any other page of the table.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::Path;

use rusqlite::types::{ToSqlOutput, ValueRef};
use rusqlite::{Connection, Row, Statement, params_from_iter};

use super::Problem;
use super::files::{self, Scratch, sibling};
use super::verify::{self, Test};

const PAGE_BYTES: usize = 4096;
const TABLE_LEAF: u8 = 0x0d;

/// No table has as many columns as this.
const WIDEST_ROW: usize = 32;

/// Indexes that hold enough of a table's columns to stand in for it, with defaults for the rest.
const SECOND_COPIES: [(&str, &str); 2] = [
    ("readers", "SELECT name, place FROM readers INDEXED BY readers_copy ORDER BY name"),
    (
        "repositories",
        "SELECT id, host, node_id, name, url, is_private FROM repositories
         INDEXED BY repositories_copy ORDER BY host",
    ),
];

/// What could be read of a file.
#[derive(Default)]
pub(super) struct Salvaged {
    /// The tables that were read to their end, with no row refused.
    pub whole: BTreeSet<&'static str>,
    /// The row id, host and node id of each account, from the index that holds them.
    pub accounts: Vec<(i64, String, String)>,
}

/// Adds the rows of `tables` in `source` to `target`. A row that `target` already has wins.
pub(super) fn copy(
    source: &Path,
    tables: &[&'static str],
    target: &Connection,
) -> Result<Salvaged, Problem> {
    let scratch = Scratch::new(sibling(source, ".salvage"))?;
    for suffix in ["", "-wal"].into_iter().filter(|suffix| sibling(source, suffix).exists()) {
        let mut from = File::open(sibling(source, suffix)).map_err(Problem::io)?;
        io::copy(&mut from, &mut files::create_private(&sibling(&scratch.0, suffix))?)
            .map_err(Problem::io)?;
    }

    let mut salvaged = Salvaged::default();
    let db = open_leniently(&scratch.0)?;
    for table in tables {
        if copy_query(&db, &format!("SELECT * FROM {table} NOT INDEXED"), table, target)? {
            salvaged.whole.insert(table);
        }
    }
    let broken: Vec<_> =
        tables.iter().copied().filter(|table| !salvaged.whole.contains(table)).collect();
    for (table, sql) in SECOND_COPIES.into_iter().filter(|(table, _)| broken.contains(table)) {
        copy_query(&db, sql, table, target)?;
    }
    let sql = "SELECT id, host, node_id
               FROM accounts INDEXED BY sqlite_autoindex_accounts_1 ORDER BY host";
    let accounts = db
        .prepare(sql)
        .and_then(|mut select| select.query_map([], |row| row.try_into())?.collect());
    salvaged.accounts = accounts.unwrap_or_default();
    // Closing folds the WAL into the copy, so its pages are the latest.
    drop(db);

    if !broken.is_empty() {
        copy_leaves(&scratch.0, &broken, target)?;
    }
    Ok(salvaged)
}

fn open_leniently(path: &Path) -> Result<Connection, Problem> {
    let db = Connection::open(path)?;
    // This lets SQLite read a file that is shorter than its header says.
    db.set_db_config(rusqlite::config::DbConfig::SQLITE_DBCONFIG_WRITABLE_SCHEMA, true)?;
    // These fail only where nothing can be read in the ordinary way.
    let _ = db.execute_batch("PRAGMA cell_size_check = ON; PRAGMA synchronous = OFF");
    Ok(db)
}

/// Returns whether every row could be read and was fit to keep.
fn copy_query(
    db: &Connection,
    sql: &str,
    table: &str,
    target: &Connection,
) -> Result<bool, Problem> {
    let mut select = match db.prepare(sql) {
        Ok(select) => select,
        Err(error) => return is_damage(error).map(|()| false),
    };
    let columns: Vec<_> = select.column_names().map(String::from).collect();
    let Ok(mut sink) = Sink::new(target, table, &columns) else { return Ok(false) };
    let mut rows = select.query([])?;
    let mut is_whole = true;
    loop {
        match rows.next() {
            Ok(Some(row)) => is_whole &= sink.add(row, None)?,
            Ok(None) => return Ok(is_whole),
            Err(error) => return is_damage(error).map(|()| false),
        }
    }
}

/// Passes on a failure of the disk, which must stop the recovery and not be taken for damage.
fn is_damage(error: rusqlite::Error) -> Result<(), Problem> {
    use rusqlite::ErrorCode::{CannotOpen, DiskFull, OutOfMemory, SystemIoFailure};
    match error.sqlite_error_code() {
        Some(CannotOpen | DiskFull | OutOfMemory | SystemIoFailure) => Err(error.into()),
        _ => Ok(()),
    }
}

/// Points a table of one's own at each leaf page in turn, and tells its rows by their shape.
fn copy_leaves(path: &Path, tables: &[&str], target: &Connection) -> Result<(), Problem> {
    let leaves = leaf_pages(path).map_err(Problem::io)?;
    if leaves.is_empty() {
        return Ok(());
    }
    replace_first_page(path)?;
    let mut sinks = Vec::new();
    // Any four values would pass for a row of `checks`, and those rows are not worth that risk.
    for table in tables.iter().filter(|table| **table != "checks") {
        let columns: Vec<String> = (target.prepare("SELECT name FROM pragma_table_info(?)")?)
            .query_map([table], |row| row.get("name"))?
            .collect::<Result<_, _>>()?;
        sinks.push(Sink::new(target, table, &columns)?);
        // The rows that format 2 wrote are shorter.
        match *table {
            "accounts" => sinks.push(Sink::new(target, table, &columns[..9])?),
            "readers" => sinks.push(Sink::new(target, table, &columns[..2])?),
            _ => {}
        }
    }

    let db = open_leniently(path)?;
    db.execute_batch("PRAGMA journal_mode = OFF")?;
    for page in leaves {
        db.execute("UPDATE sqlite_schema SET rootpage = ?", [page])?;
        db.execute_batch("PRAGMA writable_schema = RESET; PRAGMA writable_schema = ON")?;
        let mut select = db.prepare("SELECT *, rowid FROM leaf")?;
        let mut rows = select.query([])?;
        while let Some(row) = rows.next().or_else(|error| is_damage(error).map(|()| None))? {
            // The defaults of the columns that a row lacks are its only blobs.
            let width = (0..WIDEST_ROW)
                .take_while(|index| !matches!(row.get_ref(*index), Ok(ValueRef::Blob(_))))
                .count();
            for sink in sinks.iter_mut().filter(|sink| sink.tests.len() == width) {
                sink.add(row, Some(row.get("rowid")?))?;
            }
        }
    }
    Ok(())
}

/// Returns the numbers of the pages that look like a table's leaves. The first holds the schema.
fn leaf_pages(path: &Path) -> io::Result<Vec<u32>> {
    let mut file = io::BufReader::new(File::open(path)?);
    let mut page = [0; PAGE_BYTES];
    let mut leaves = Vec::new();
    for number in (1..=files::size(path) / PAGE_BYTES as u64).flat_map(u32::try_from) {
        file.read_exact(&mut page)?;
        leaves.extend((number > 1 && page[0] == TABLE_LEAF).then_some(number));
    }
    Ok(leaves)
}

/// Gives the file a sound header, and a schema with nothing but the table `leaf`.
fn replace_first_page(path: &Path) -> Result<(), Problem> {
    let donor = Scratch::new(sibling(path, ".donor"))?;
    let columns: Vec<_> = (0..WIDEST_ROW).map(|index| format!("c{index} DEFAULT x''")).collect();
    let schema =
        format!("PRAGMA page_size = {PAGE_BYTES}; CREATE TABLE leaf ({})", columns.join(", "));
    Connection::open(&donor.0)?.execute_batch(&schema)?;
    let mut page = fs::read(&donor.0).map_err(Problem::io)?;
    page.truncate(PAGE_BYTES);
    // Without a stated length or a list of free pages, SQLite goes by the size of the file.
    page[28..40].fill(0);
    files::remove(path, &files::SIDE_FILES)?;
    files::create_private(path)?.write_all(&page).map_err(Problem::io)
}

/// Takes rows for one table of the new database.
struct Sink<'a> {
    insert: Statement<'a>,
    tests: Vec<Test>,
    has_id: bool,
}

impl<'a> Sink<'a> {
    fn new(target: &'a Connection, table: &str, columns: &[String]) -> rusqlite::Result<Self> {
        let names: Vec<_> =
            columns.iter().map(|name| format!("\"{}\"", name.replace('"', ""))).collect();
        let values = vec!["?"; columns.len()].join(", ");
        let sql = format!(
            "INSERT INTO {table} ({}) VALUES ({values}) ON CONFLICT DO NOTHING",
            names.join(", ")
        );
        Ok(Self {
            insert: target.prepare(&sql)?,
            tests: columns.iter().map(|name| verify::test_for(name)).collect(),
            has_id: columns.first().is_some_and(|name| name == "id"),
        })
    }

    /// Returns whether the row was fit to keep. On a leaf, a row's `id` is null and is its `rowid`.
    fn add(&mut self, row: &Row, rowid: Option<i64>) -> Result<bool, Problem> {
        let mut values: Vec<_> =
            (0..self.tests.len()).map(|index| row.get_ref(index)).collect::<Result<_, _>>()?;
        match rowid.filter(|_| self.has_id) {
            Some(_) if values[0] != ValueRef::Null => return Ok(false),
            Some(rowid) => values[0] = ValueRef::Integer(rowid),
            None => {}
        }
        if !verify::is_readable(row, &self.tests) {
            return Ok(false);
        }
        match self.insert.execute(params_from_iter(values.into_iter().map(ToSqlOutput::Borrowed))) {
            Ok(_) => Ok(true),
            Err(error) => is_damage(error).map(|()| false),
        }
    }
}
