# Completion of pdu and dcu for bash. The program itself says what may follow.

_probetop() {
    local line=${COMP_LINE:0:COMP_POINT} words=() word at file i

    # Bash splits words at : and = too, and replaces only the last part. Join them again.
    for ((i = 0; i <= COMP_CWORD; i++)); do
        if [[ $i = 0 || $line = [[:blank:]]* ]]; then
            line=${line#"${line%%[![:blank:]]*}"}
            words+=('')
        fi
        word=${line:0:${#COMP_WORDS[i]}}
        words[-1]+=$word
        line=${line:${#word}}
    done
    local kept=${words[-1]%"$2"}
    kept=${kept//[\\\"\']/}
    local program=${1//[\\\"\']/}

    COMPREPLY=()
    {
        read -r at || return 0
        while IFS=$'\t' read -r word _; do
            COMPREPLY+=("${word:${#kept}}")
        done
    } < <("${program/#\~/$HOME}" --complete "${words[@]:1}" 2>/dev/null </dev/null)

    # This makes bash quote what it inserts, and mark folders.
    compopt -o filenames
    if [[ $at != - ]]; then
        while IFS= read -r file; do
            COMPREPLY+=("$file")
        done < <(compgen -f -- "$2")
    fi
    if [[ ${#COMPREPLY[@]} = 1 && $COMPREPLY = *[:/] ]]; then
        compopt -o nospace +o filenames
    fi
}

complete -F _probetop pdu dcu
