# The `postgres` service: an empty cluster in $SDLC_SERVICE_DIR, on loopback. `sh postgres.sh start|ready`
set -eu

# Debian, Red Hat and Homebrew keep the server's programs off PATH. The last is the newest.
bin=
for dir in /usr/lib/postgresql/*/bin /usr/pgsql-*/bin /usr/local/opt/postgresql*/bin /opt/homebrew/opt/postgresql*/bin \
  /Applications/Postgres.app/Contents/Versions/latest/bin; do
  if [ -x "$dir/postgres" ]; then bin=$dir; fi
done
if found=$(command -v postgres) && [ -x "${found%/*}/initdb" ] && [ -x "${found%/*}/pg_isready" ]; then
  bin=${found%/*}
fi
if [ -z "$bin" ]; then
  echo "PostgreSQL's server is not installed. Install it, such as with \`apt install postgresql\`." >&2
  exit 1
fi

user=${POSTGRES_USER:-postgres}
database=${POSTGRES_DB:-$user}
if [ "$1" = ready ]; then
  exec "$bin/pg_isready" --quiet --host 127.0.0.1 --port "$SDLC_PORT" --username "$user" --dbname postgres
fi

# PostgreSQL refuses to run as root. In a user namespace with no mapping, root has the same files and is nobody.
as_user=
if [ "$(id -u)" = 0 ]; then as_user="unshare --user"; fi

data=$SDLC_SERVICE_DIR/data
$as_user "$bin/initdb" --pgdata "$data" --username "$user" --auth trust --encoding UTF8 --locale C --no-sync
if [ "$database" != postgres ]; then
  echo "CREATE DATABASE \"$(printf %s "$database" | sed 's/"/""/g')\"" |
    $as_user "$bin/postgres" --single -F -D "$data" -c exit_on_error=on postgres
fi
exec $as_user "$bin/postgres" -F -D "$data" -h 127.0.0.1 -p "$SDLC_PORT" -k "" -c dynamic_shared_memory_type=mmap
