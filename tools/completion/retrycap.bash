# Bash completion for retrycap. With the bash-completion package it also completes the arguments of
# the command that `retrycap run` starts.
# shellcheck shell=bash

_retrycap_subcommands='@SUBCOMMAND_TABLE@'
_retrycap_flags='@FLAG_TABLE@'

# _retrycap_row TABLE KEY: sets the array `row` to the fields after KEY, or to nothing.
_retrycap_row() {
    row=()
    [[ $1 != *$'\n'"$2|"* ]] || IFS='|' read -ra row <<<"${1#*$'\n'"$2|"}"
}

_retrycap_offer() {
    mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen "$@" -- "$current")
}

_retrycap_paths() {
    compopt -o filenames 2>/dev/null
    _retrycap_offer "$1"
}

# Offers what fits a placeholder, or the operands in a line of usage.
_retrycap_values() {
    case $1 in
    *COMMAND* | *PROGRAM*) _retrycap_paths -c ;;
    FILE | PAGE | PATH | *LOG*) _retrycap_paths -f ;;
    FOLDER) _retrycap_paths -d ;;
    NAME | *BUDGET*)
        _retrycap_offer -W "$("${COMP_WORDS[0]}" status --prometheus 2>/dev/null |
            sed -n 's/.*,budget="\([A-Za-z0-9_.-]*\)".*/\1/p' | sort -u)"
        ;;
    esac
}

_retrycap() {
    local current=$2 subcommand=${COMP_WORDS[1]} row usage word flag='' ended='' i
    COMPREPLY=()
    if ((COMP_CWORD == 1)) || [[ $subcommand == help && $COMP_CWORD == 2 ]]; then
        _retrycap_offer -W "$(cut -d'|' -f1 <<<"$_retrycap_subcommands") --help --version"
        return
    fi
    _retrycap_row "$_retrycap_subcommands" "$subcommand"
    usage=${row[0]-}

    # Bash splits words at "=" and ":", so --url=host:80 arrives as five.
    for ((i = 2; i < COMP_CWORD; i++)); do
        word=${COMP_WORDS[i]}
        if [[ $word == [=:] ]]; then
            flag=${COMP_WORDS[i - 1]}
        elif [[ $flag ]]; then
            flag=
        elif [[ $word == -- && ! $ended ]]; then
            ended=yes
        elif [[ $word == -* && ! $ended ]]; then
            _retrycap_row "$_retrycap_flags" "$subcommand|$word"
            flag=${row[0]:+$word}
        elif [[ $usage == *COMMAND* ]]; then
            break
        fi
    done
    [[ ${COMP_WORDS[COMP_CWORD]-} != = ]] || flag=${COMP_WORDS[COMP_CWORD - 1]}

    if ((i < COMP_CWORD)); then
        if declare -F _command_offset >/dev/null; then
            _command_offset "$i"
        else
            _retrycap_paths -f
        fi
    elif [[ $flag ]]; then
        [[ $flag == -* ]] || flag=--${flag//_/-}
        _retrycap_row "$_retrycap_flags" "$subcommand|$flag"
        _retrycap_offer -W "${row[1]-}"
        _retrycap_values "${row[0]-}"
    elif [[ $current == -* && ! $ended ]]; then
        _retrycap_offer -W "$(awk -F'|' -v name="$subcommand" '$1 == name { print $2 }' \
            <<<"$_retrycap_flags")"
    else
        _retrycap_values "$usage"
    fi
    return 0
}

complete -F _retrycap retrycap
