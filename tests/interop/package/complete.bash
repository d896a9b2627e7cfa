# complete.bash SHARE LINE: prints what bash offers at the end of the line.
source /usr/share/bash-completion/bash_completion
source "$1/bash-completion/completions/spanfire.bash"

# Outside a terminal, this stands in for readline, which falls back on file names.
fall_back=1
compopt() { [[ $* != '+o default' ]] || fall_back=; }

COMP_LINE=$2 COMP_POINT=${#2}
read -ra COMP_WORDS <<<"$2"
COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
_spanfire spanfire "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
if ((${#COMPREPLY[@]})); then
    printf '%s\n' "${COMPREPLY[@]}" | sort -u
elif [[ -n $fall_back ]]; then
    compgen -f -- "${COMP_WORDS[-1]}" || true
fi
