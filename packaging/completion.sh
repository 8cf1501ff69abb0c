# shellcheck shell=bash
# Bash completion for spvmorph. Commands, options and kinds come from the program itself.

_spvmorph_choices() {
  local program=$1 word=$2 option=$3
  case $option in
    --only | --except) "$program" kinds | cut -d ' ' -f 1 | sed "s/^/${word%"${word##*,}"}/" ;;
    --validate) echo step final none ;;
    --on) echo reference vulkan ;;
    --target) echo spirv-opt spirv-cross naga vulkan ;;
    *)
      if ((COMP_CWORD == 1)); then
        "$program" --help | sed -n 's/^  \([a-z]*\)  *[A-Z].*/\1/p'
        echo --help --version
      elif [[ $word == -* ]]; then
        "$program" "${COMP_WORDS[1]}" --help | grep -E '^(  |Usage)' | grep -oE -- '--[a-z][a-z0-9-]*'
      fi
      ;;
  esac 2>/dev/null
}

# Where this offers nothing, bash completes file names.
_spvmorph() {
  local word=${COMP_WORDS[COMP_CWORD]} option=${COMP_WORDS[COMP_CWORD - 1]}
  # Bash makes a word of the equals sign.
  if [[ $word == = ]]; then word=; fi
  if [[ $option == = ]]; then option=${COMP_WORDS[COMP_CWORD - 2]}; fi
  COMPREPLY=()
  # Other characters would be special to sed and to compgen, and are in no choice.
  [[ $word != *[^a-z0-9_,-]* ]] || return 0
  mapfile -t COMPREPLY < <(compgen -W "$(_spvmorph_choices "$1" "$word" "$option")" -- "$word")
}

complete -o default -F _spvmorph spvmorph
