//! The files of `migrations/`, embedded. `sqlx::migrate!` would find them by itself, but it builds SQLite and half
//! of sqlx a second time.

use sqlx::SqlSafeStr;
use sqlx::migrate::{Migration, MigrationType, Migrator};

/// In order, each with its file's name after the number.
const MIGRATIONS: &[(&str, &str)] = &[
    ("initial", include_str!("../../../../migrations/0001_initial.sql")),
    ("prerequisites", include_str!("../../../../migrations/0002_prerequisites.sql")),
    ("scale", include_str!("../../../../migrations/0003_scale.sql")),
    ("github", include_str!("../../../../migrations/0004_github.sql")),
];

pub(super) fn migrator() -> Migrator {
    let migration = |(version, &(name, sql)): (i64, &(&'static str, &'static str))| {
        Migration::new(version, name.into(), MigrationType::Simple, sql.into_sql_str(), false)
    };
    Migrator::with_migrations((1..).zip(MIGRATIONS).map(migration).collect())
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use super::*;

    #[tokio::test]
    async fn every_file_of_the_folder_is_listed() {
        let folder =
            Migrator::new(Path::new(env!("CARGO_MANIFEST_DIR")).join("../../migrations")).await.unwrap();
        let listed = |migrator: &Migrator| -> Vec<_> {
            migrator
                .iter()
                .map(|it| (it.version, it.description.clone(), it.checksum.clone(), it.no_tx))
                .collect()
        };
        assert_eq!(listed(&migrator()), listed(&folder));
    }
}
