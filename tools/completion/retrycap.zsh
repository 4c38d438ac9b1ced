#compdef retrycap

local subcommands='@SUBCOMMAND_TABLE@'
local flags='@FLAG_TABLE@'
local program=$words[1]

_retrycap_budgets() {
    local -a expl names=(${(f)"$(_call_program budgets $program status --prometheus 2>/dev/null |
        sed -n 's/.*,budget="\([A-Za-z0-9_.-]*\)".*/\1/p')"})
    _wanted budgets expl budget compadd -a names
}

# _retrycap_value PLACEHOLDER KEYWORD...
_retrycap_value() {
    local -a kinds
    (($# < 2)) || kinds+=("keywords:keyword:(${*[2,-1]})")
    case $1 in
    FILE | PAGE | PATH) kinds+=('files:file:_files') ;;
    FOLDER) kinds+=('directories:folder:_directories') ;;
    NAME) kinds+=('budgets:budget:_retrycap_budgets') ;;
    *) kinds+=("values:${(L)1}: ") ;;
    esac
    _alternative $kinds
}

local line usage help
local -a row choices specs
for line in ${(f)subcommands}; do
    row=("${(@s:|:)line}")
    choices+=("$row[1]:$row[3]")
    [[ $row[1] != "$words[2]" ]] || usage=$row[2]
done

if ((CURRENT == 2)) || [[ $words[2] == help && $CURRENT == 3 ]]; then
    [[ $PREFIX != -* ]] || choices=('--help:show help' '--version:show the version')
    _describe subcommand choices
    return
fi

for line in ${(f)flags}; do
    row=("${(@s:|:)line}")
    [[ $row[1] == "$words[2]" ]] || continue
    help=${${row[5]//\[/\\[}//\]/\\]}
    if [[ -n $row[3] ]]; then
        specs+=("$row[2]=[$help]:$row[3]:{_retrycap_value $row[3] $row[4]}")
    else
        specs+=("${row[2]}[$help]")
    fi
done

case $usage in
*COMMAND*) specs+=('(-):command:_command_names -e' '*::argument:_normal') ;;
*PROGRAM*) specs+=(':program:_command_names -e') ;;
*LOG*) specs+=('*:log:_files') ;;
*BUDGET*) specs+=(':budget:_retrycap_budgets') ;;
esac
[[ $usage != *KEY=VALUE* ]] || specs+=('*:KEY=VALUE: ')

shift words
((CURRENT--))
_arguments -S : $specs
