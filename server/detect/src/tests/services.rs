//! Databases, and how tests get their addresses.

use super::*;

const LIBPQ: &str = "PGHOST=127.0.0.1 PGPORT=$SDLC_PORT_DB PGUSER";
const PYTHON: &str = "uv run --no-sync python";
const RAILS: [(&str, &str); 4] =
    [("Gemfile", "gem 'rails'"), ("bin/rails", ""), ("test/a_test.rb", ""), ("db/schema.rb", "")];

fn credentials(detected: &Detected) -> [&str; 3] {
    let [service] = &detected.services[..] else { panic!("{detected:#?}") };
    assert_eq!((service.name.as_str(), service.preset), ("db", Some(api::config::ServicePreset::Postgres)));
    ["POSTGRES_USER", "POSTGRES_PASSWORD", "POSTGRES_DB"].map(|name| service.env[name].as_str())
}

#[test]
fn a_workflows_service_is_reached_at_the_runs_port() {
    let job = "\
env: { NAME: shop, STORE_PORT: 5544 }
services:
  pg:
    image: postgres:16
    ports: ['5544:5432']
    env: { POSTGRES_USER: '${{ env.NAME }}', POSTGRES_PASSWORD: pw }";
    let ci = workflow(job, &["python manage.py migrate", "python manage.py test"]);
    let settings = ("shop/settings.py", "HOST = env('DB_HOST')\nCACHE = env('REDIS_DB_HOST')");
    let detected = scan(&[&UV[..], &[(CI, &ci), settings, ("manage.py", "")]].concat());
    assert_eq!(credentials(&detected), ["shop", "pw", "shop"]);
    let export = format!("export DB_HOST=127.0.0.1 NAME=shop {LIBPQ}=shop STORE_PORT=$SDLC_PORT_DB");
    assert_eq!(
        gate(&detected, "test").command,
        format!("{export} && {PYTHON} manage.py migrate && {PYTHON} manage.py test")
    );
}

#[test]
fn compose_and_scripts_are_followed_into_a_workspace_member() {
    let steps = [
        "docker compose up -d store mail",
        "cd api && uv run bash scripts/prestart.sh && uv run scripts/test.sh \"${{ github.sha }}\"",
    ];
    let compose = "\
services:
  store:
    image: postgres:17
    environment: ['POSTGRES_PASSWORD=${PW:?unset}', POSTGRES_DB=app]
  mail: { image: acme/mailer }
  proxy: { image: nginx }
";
    let detected = scan(&[
        (CI, &workflow("", &steps)),
        ("compose.yml", compose),
        (
            ".env",
            "PW=pw\nDATABASE_URL=postgresql://postgres:${PW}@localhost:5432/app?a=b&c\nSMTP_HOST=localhost\n",
        ),
        ("pyproject.toml", "[tool.uv.workspace]\nmembers = ['api']\n"),
        ("uv.lock", ""),
        ("api/pyproject.toml", UV[0].1),
        ("api/scripts/prestart.sh", "#!/bin/sh\nset -e\nalembic upgrade head\npython seed.py\n"),
        ("api/scripts/test.sh", "coverage run -m pytest \"$@\"\ncoverage html\n"),
        ("api/seed.py", ""),
        ("api/tests/test_a.py", ""),
    ]);
    assert_eq!(credentials(&detected), ["postgres", "pw", "app"]);
    assert_eq!(detected.setup, ["cd api && uv sync --frozen --all-packages --inexact"]);
    let export = format!(
        "export DATABASE_URL=postgresql://postgres:pw@127.0.0.1:$SDLC_PORT_DB'/app?a=b&c' {LIBPQ}=postgres"
    );
    let prestart = format!("{PYTHON} -m alembic upgrade head && {PYTHON} seed.py");
    let expected = format!("test: cd api && {export} && {prestart} && {PYTHON} -m pytest");
    assert_eq!(gates(&detected), [expected]);
    assert_warns(&detected, "run beside mailer in CI");
}

#[test]
fn a_port_that_is_written_into_the_settings_is_a_warning() {
    let settings = ("site/settings.py", "ENGINE = 'django.db.backends.postgresql'\nPORT = 5432\n");
    let detected = scan(&[("requirements.txt", "django"), ("manage.py", ""), ("a/tests.py", ""), settings]);
    assert_eq!(credentials(&detected)[0], "postgres");
    assert_warns(&detected, "site/settings.py names port 5432");
}

#[test]
fn rails_loads_its_schema_before_its_tests() {
    let commands = "RAILS_ENV=test && bundle exec rails db:create db:schema:load && bundle exec rails test";
    let sqlite = [&RAILS[..], &[("config/database.yml", "test:\n  adapter: sqlite3\n")]].concat();
    check(&sqlite, "Bundler", &["bundle install"], &[&format!("test: export {commands}")]);

    let detected = scan(
        &[&RAILS[..], &[("config/database.yml.sample", "test:\n  adapter: postgresql\n  pool: <%= 5 %>\n")]]
            .concat(),
    );
    assert_eq!(credentials(&detected)[0], "postgres");
    assert_eq!(
        detected.setup[1],
        "(test -e config/database.yml || cp config/database.yml.sample config/database.yml)"
    );
    let url = "DATABASE_URL=postgres://postgres@127.0.0.1:$SDLC_PORT_DB";
    assert_eq!(gate(&detected, "test").command, format!("export {url} {LIBPQ}=postgres {commands}"));
}

#[test]
fn tests_of_a_database_with_no_preset_are_a_warning() {
    let detected = scan(&[&RAILS[..], &[("config/database.yml", "test:\n  adapter: mysql2\n")]].concat());
    assert!(detected.gates.is_empty() && detected.services.is_empty());
    assert_warns(&detected, "mysql, which has no preset and must be added under `services`");
}

#[test]
fn node_tests_come_after_the_jobs_migrations() {
    let job = "services: { db: { image: example.com/a/postgres-ssl } }\nenv: { PGHOST: localhost }";
    let ci = workflow(job, &["npm ci", "npx prisma migrate deploy", "npm test"]);
    let expected = format!("test: export {LIBPQ}=postgres && npx prisma migrate deploy && npm test");
    assert_eq!(gates(&scan(&[("package.json", MOCHA), (CI, &ci)])), [expected]);
}
