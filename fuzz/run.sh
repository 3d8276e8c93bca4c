#!/usr/bin/env bash
# Fuzzes our parsers, starting from our own tests. It needs `cargo install --locked cargo-fuzz`.
#
#   fuzz/run.sh SECONDS [text | json | sexp | ptx | spirv | launch]...
set -euo pipefail
cd "$(dirname "$0")/.."
brilgpu=${BRILGPU:-target/debug/brilgpu}
parsers=("${@:2}")
[[ $# -gt 1 ]] || parsers=(text json sexp ptx spirv launch)

# A program that a form or a target refuses gives no seed.
seed() {
    local folder=$2 file
    case $1 in
        sexp) cp tests/kernels/*.sexp examples/*.sexp "$folder" ;;
        ptx) cp tests/foreign/ptx/*.ptx "$folder" ;;
        launch) cp fuzz/launch.json "$folder" ;;
    esac
    for file in tests/kernels/*.sexp; do
        case $1 in
            text | json) "$brilgpu" convert "$file" --to "$1" ;;
            ptx | spirv) "$brilgpu" build "$file" --target "$1" ;;
        esac > "$folder/built-${file##*/}" 2> /dev/null || true
    done
}

[[ -n ${BRILGPU:-} ]] || cargo build --quiet
for parser in "${parsers[@]}"; do
    corpus=target/fuzz/corpus/$parser
    [[ -d $corpus ]] || { mkdir -p "$corpus"; seed "$parser" "$corpus"; }
    FUZZ_PARSER=$parser cargo fuzz run --sanitizer none --features libfuzzer --codegen-units 16 --target-dir target/fuzz \
        parser "$corpus" -- -max_total_time="$1" -max_len=8192 -timeout=10 -rss_limit_mb=2500
done
