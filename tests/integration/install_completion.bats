#!/usr/bin/env bats
# Completion, by pressing Tab in real shells.

load helpers

# Each line is what is typed, then what one Tab adds.
CASES='retrycap rep|ort
retrycap --vers|ion
retrycap help fle|et
retrycap run --retries-per-minute 5 --mode obs|erve
retrycap run --mode=enf|orce
retrycap run --strict --owner tra|nsport
retrycap run --log std|err
retrycap run --log nig|htly.jsonl
retrycap run --state-dir sta|tes/
retrycap run --burst nig|
retrycap run --burst=3 -- my-cra|wler
retrycap run --strict my-cra|wler
retrycap run -- my-crawler nig|htly.jsonl
retrycap run my-crawler --stri|
retrycap check my-cra|wler
retrycap check --url localhost:80 --config nig|htly.jsonl
retrycap report --json two|\ words.jsonl
retrycap report --hel|p
retrycap report --mod|
retrycap status --prom|etheus
retrycap reset pay|ments
retrycap fleet --budget pay|ments'

# completes SHELL SETUP
completes() {
    local typed
    mkdir bin states
    touch nightly.jsonl 'two words.jsonl' stale
    install /dev/null bin/my-crawler
    ln -s "$RETRYCAP" bin
    capped budget=payments true
    mapfile -t typed < <(cut -d'|' -f1 <<<"$CASES")
    bare PATH="$PWD/bin:$PATH" "$PYTHON" "$SCRIPTS/press_tab.py" "$1" "$2" "${typed[@]}" >completed
    diff - completed <<<"${CASES//|/}"
}

@test "bash completes subcommands, flags, keywords, paths, commands and budgets" {
    completes bash ". '$BUILD/completion/retrycap.bash'"
}

@test "bash does the same with the bash-completion package" {
    completes bash ". /usr/share/bash-completion/bash_completion; . '$BUILD/completion/retrycap.bash'"
}

@test "zsh does the same" {
    install -D "$BUILD/completion/retrycap.zsh" functions/_retrycap
    completes zsh "fpath=('$PWD/functions' \$fpath); autoload compinit; compinit -uD"
}
