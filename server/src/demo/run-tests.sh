# Loads every library, then runs every test file.
failed=0

expect() {
  if [ "$2" = "$3" ]; then
    printf '\033[32mok\033[0m   %s\n' "$1"
  else
    printf '\033[31mFAIL\033[0m %s\n     expected: %s\n     got:      %s\n' "$1" "$3" "$2"
    failed=1
  fi
}

for file in lib/*.sh tests/*.sh; do
  if [ -f "$file" ]; then . "./$file"; fi
done
exit $failed
