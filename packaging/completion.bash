#!/usr/bin/env bash
# Completes Sluice's commands from what they say of themselves: options, subcommands and the names of settings.
_sluice_complete() {
  local command=$1 word=$2 choices=
  local before=${COMP_LINE:0:COMP_POINT}
  if [[ $command == sluice || $command == */sluice ]]; then
    if [ "$COMP_CWORD" -eq 1 ]; then
      choices=$("$command" --help | awk '/^  / { print $1 }')
    elif [[ $word == -* ]]; then
      choices=$("$command" "${COMP_WORDS[1]}" --help 2>/dev/null | grep -oE -- '--[a-z][a-z-]*')
    fi
  elif [[ $command == *smpirun && ${before##* } == --cfg=* ]]; then
    [ "$word" != = ] || word=
    choices=$("$command" -help-cfg | awk '/^[a-z]+\// { print $1 ":" }')
    compopt -o nospace 2>/dev/null
  elif [[ $word == -* ]]; then
    choices=$("$command" --help | sed '/Its own help follows/q' | awk '/^  -/ { sub(/,$/, "", $1); print $1 }')
  fi
  mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}
