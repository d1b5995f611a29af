# shellcheck shell=bash
# Written by `qvrbuild completion bash`.
#
# `_qvrbuild_table COMMAND KEY` sets `offer` to a kind and perhaps some words. The key is an option
# that takes a value, or `options`, or `first` or `later` for an operand.

# Sets `words` to the arguments up to the cursor. Bash has also split them at `=` and `:`.
_qvrbuild_words() {
    local rest=${COMP_LINE:0:COMP_POINT} word i
    for ((i = 0; i <= COMP_CWORD; i++)); do
        word=${COMP_WORDS[i]}
        if ((i == 0)) || [[ $rest == [[:space:]]* ]]; then
            words+=("")
            rest=${rest#"${rest%%[![:space:]]*}"}
        fi
        words[${#words[@]} - 1]+=${rest:0:${#word}}
        rest=${rest:${#word}}
    done
}

_qvrbuild() {
    local words=() choices=() command='' key='' operand=first only_operands='' offer='' word
    _qvrbuild_words
    for word in "${words[@]:1:${#words[@]}-2}"; do
        if [[ $key ]]; then
            key=''
        elif [[ ! $only_operands && $word == -- ]]; then
            only_operands=yes
        elif [[ ! $only_operands && $word == -* ]]; then
            ! _qvrbuild_table "$command" "$word" || key=$word
        elif [[ $command ]]; then
            operand=later
        elif [[ $word != help ]]; then
            command=$word
        fi
    done
    word=${words[${#words[@]} - 1]}
    if [[ ! $key && ! $only_operands && $word == -* ]]; then
        key=options
        [[ $word != *=* ]] || key=${word%%=*}
    fi

    COMPREPLY=()
    _qvrbuild_table "$command" "${key:-$operand}" || return 0
    case $offer in
    words*) read -ra choices <<<"${offer#words}" ;;
    folders) compopt -o dirnames ;;
    files) compopt -o default ;;
    revisions)
        compopt -o default
        # Bash would insert a name as it is, so one that needs quotes is left out.
        mapfile -t choices < <(
            echo HEAD
            git for-each-ref --format='%(refname:short)' 2>/dev/null | grep -x '[[:alnum:]_./+-]*'
        )
        ;;
    esac
    for word in "${choices[@]}"; do
        [[ $word != "$2"* ]] || COMPREPLY+=("$word")
    done
}

complete -F _qvrbuild qvrbuild
