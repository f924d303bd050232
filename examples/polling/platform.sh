#!/usr/bin/env bash
# Stands in for a platform's CLI. A deploy takes a second or two.
started=.platform/$2
case $1 in
  deploy) mkdir -p .platform && date +%s >"$started" ;;
  state)
    if [ ! -e "$started" ]; then echo absent
    elif [ $(($(date +%s) - $(cat "$started"))) -lt 2 ]; then echo deploying
    else echo live
    fi
    ;;
esac
