# shellcheck shell=bash
# Bash completion. The words come from the program's own help, so they cannot go stale.
_miniscf() {
    local word=${COMP_WORDS[COMP_CWORD]} words
    if ((COMP_CWORD == 1)); then
        words="help $("$1" --help | grep -oP '^  (mpirun -np 4 )?miniscf \K[a-z]+')"
    elif [[ $word == = || ${COMP_WORDS[COMP_CWORD - 1]} == = ]]; then
        local key=${COMP_WORDS[COMP_CWORD - 2]}
        [[ $word == = ]] && key=${COMP_WORDS[COMP_CWORD - 1]} word=
        words=$("$1" help "$key" 2>/dev/null | tr -s ' \n' ' ' | grep -oP '(One|Any) of: \K[^.]*|Either \Kon|or \Koff')
    else
        words=$("$1" "${COMP_WORDS[1]}" --help 2>/dev/null | sed -nE '1s/[^-]*(--?[a-z-]+)[^-]*/\1 /gp; /^Keys:/,$s/^([a-z_]+) .*/\1=/p')
    fi
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
    [[ ${COMPREPLY[0]:-} != *= ]] || compopt -o nospace 2>/dev/null || true
}
complete -o default -F _miniscf miniscf
