# The demo's agent. It stands in for a model: each step of the plan has a canned edit.
set -e
say() { echo "$1"; sleep "${2:-2}"; }
write() { mkdir -p "$(dirname "$1")"; cat > "$1"; say "Wrote $1"; }

say "[scripted demo agent] Reading $SDLC_TASK_ID, attempt $SDLC_ATTEMPT"
case "$SDLC_STEP_ID" in
money)
  write lib/money.sh <<'FILE'
# dollars CENTS
dollars() {
  printf '$%d.%02d' $(($1 / 100)) $(($1 % 100))
}
FILE
  write tests/money.sh <<'FILE'
expect "formats cents" "$(dollars 1250)" '$12.50'
FILE
  ;;
totals)
  write lib/totals.sh <<'FILE'
# Reads entries, and prints each category with its total in cents.
totals() {
  awk '{ sum[$2] += $3 } END { for (name in sum) print name, sum[name] }' | sort
}
FILE
  write tests/totals.sh <<'FILE'
expect "adds up a category" "$(printf '2026-03-01 food 300\n2026-03-02 food 450\n' | totals)" "food 750"
FILE
  ;;
csv)
  # The first attempt is wrong on purpose, to show a repair.
  if [ "$SDLC_ATTEMPT" = 1 ]; then
    write lib/csv.sh <<'FILE'
# csv_field TEXT
csv_field() {
  printf '%s' "$1"
}
FILE
  else
    say "The prompt holds the failing test: a comma must be quoted."
    write lib/csv.sh <<'FILE'
# csv_field TEXT
csv_field() {
  case "$1" in
    *,*) printf '"%s"' "$1" ;;
    *) printf '%s' "$1" ;;
  esac
}
FILE
  fi
  write tests/csv.sh <<'FILE'
expect "leaves a plain field alone" "$(csv_field rent)" "rent"
expect "quotes a comma" "$(csv_field 'tea, green')" '"tea, green"'
FILE
  ;;
months)
  say "Looking at how dates are written" 4
  write lib/months.sh <<'FILE'
# in_month YYYY-MM
in_month() {
  grep "^$1-"
}
FILE
  write tests/months.sh <<'FILE'
expect "keeps one month" "$(printf '2026-03-01 a 1\n2026-04-01 b 2\n' | in_month 2026-04)" "2026-04-01 b 2"
FILE
  ;;
budget)
  # Source with no test is R2, so this one waits for a review. Asked for changes, it adds the test.
  if [ -f lib/budget.sh ]; then
    write tests/budget.sh <<'FILE'
expect "names the excess" "$(over_budget food 750 500)" 'food is $2.50 over budget'
expect "allows the exact budget" "$(over_budget food 500 500)" ""
FILE
  fi
  write lib/budget.sh <<'FILE'
# over_budget CATEGORY SPENT LIMIT
over_budget() {
  if [ "$2" -gt "$3" ]; then
    echo "$1 is $(dollars $(($2 - $3))) over budget"
  fi
}
FILE
  write lib/totals.sh <<'FILE'
# Reads entries, and prints each category with its total in cents.
totals() {
  awk 'NF == 3 { sum[$2] += $3 } END { for (name in sum) print name, sum[name] }' | sort
}
FILE
  ;;
report)
  say "Working out the layout" 8
  write lib/report.sh <<'FILE'
# report YYYY-MM
report() {
  in_month "$1" | totals | while read -r name cents; do
    echo "$name $(dollars "$cents")"
  done
}
FILE
  write tests/report.sh <<'FILE'
expect "reports a month" "$(echo '2026-03-01 rent 90000' | report 2026-03)" 'rent $900.00'
FILE
  ;;
docs)
  write docs/reports.md <<'FILE'
# Reports

`report 2026-03 < entries` prints what each category cost that month.
FILE
  ;;
*)
  say "A script cannot work on a goal of yours, so it files the prompt as a note."
  write "notes/$SDLC_TASK_ID.md" < "$SDLC_PROMPT_FILE"
  ;;
esac
