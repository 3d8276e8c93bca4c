# Runs two commands at once, so that neither leaves a core idle, and fails if either does. What the
# second prints is shown at the end.
together() (
    set -euo pipefail
    log=$(mktemp)
    trap 'cat "$log"; rm "$log"' EXIT
    # Unlike a job in the background, a part of a pipeline heeds Ctrl-C.
    "$2" > "$log" 2>&1 | "$1"
)
