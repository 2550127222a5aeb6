//! Brings the schema up to date with the files of `migrations/`.
//!
//! The table of applied migrations has the form that sqlx gives it, which released versions read.

use std::time::Instant;

use anyhow::{Result, ensure};
use rusqlite::Connection;
use sha2::{Digest, Sha384};

use super::queries::Queries;

/// In order, each with its file's name after the number.
const MIGRATIONS: &[(&str, &str)] = &[
    ("initial", include_str!("../../../../migrations/0001_initial.sql")),
    ("prerequisites", include_str!("../../../../migrations/0002_prerequisites.sql")),
    ("scale", include_str!("../../../../migrations/0003_scale.sql")),
    ("github", include_str!("../../../../migrations/0004_github.sql")),
];

const CREATE_TABLE: &str = "CREATE TABLE IF NOT EXISTS _sqlx_migrations (
    version BIGINT PRIMARY KEY, description TEXT NOT NULL, installed_on TIMESTAMP NOT NULL DEFAULT CURRENT_TIMESTAMP,
    success BOOLEAN NOT NULL, checksum BLOB NOT NULL, execution_time BIGINT NOT NULL)";

/// Each migration is one transaction. A schema that this version does not know is left as it is.
pub(super) fn migrate(sql: &Connection) -> Result<()> {
    sql.run(CREATE_TABLE, ())?;
    let applied: Vec<(i64, Vec<u8>)> =
        sql.rows("SELECT version, checksum FROM _sqlx_migrations ORDER BY version", ())?;
    let known =
        Vec::from_iter((1..).zip(MIGRATIONS.iter().map(|(_, script)| Sha384::digest(script).to_vec())));
    for migration in &applied {
        ensure!(known.contains(migration), "This version does not know its migration {}", migration.0);
    }
    for ((version, checksum), (name, script)) in known.iter().zip(MIGRATIONS).skip(applied.len()) {
        let (began, tx) = (Instant::now(), sql.unchecked_transaction()?);
        tx.execute_batch(script)?;
        tx.run(
            "INSERT INTO _sqlx_migrations VALUES (?, ?, CURRENT_TIMESTAMP, TRUE, ?, ?)",
            (version, name, checksum, began.elapsed().as_nanos() as i64),
        )?;
        tx.commit()?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;
    use std::fs;

    use super::*;

    #[test]
    fn every_file_of_the_folder_is_listed() {
        let files = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../../migrations")).unwrap().flatten();
        let found =
            files.map(|it| (it.file_name().into_string().unwrap(), fs::read_to_string(it.path()).unwrap()));
        let listed = (1..)
            .zip(MIGRATIONS)
            .map(|(number, &(name, script))| (format!("{number:04}_{name}.sql"), script.into()));
        assert_eq!(BTreeMap::from_iter(found), BTreeMap::from_iter(listed));
    }
}
