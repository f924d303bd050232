#!/usr/bin/env bash
# Stands in for a slow service. It has an answer the second time that it is asked, and exports only real months.
mkdir -p queue exports
case $1 in
  request) touch "queue/$2" ;;
  is-busy)
    [ -e "queue/$2" ] || exit 1
    [ -s "queue/$2" ] || { echo asked >"queue/$2"; exit 0; }
    rm "queue/$2"
    [[ $2 != *-13 ]] && echo month,total >"exports/$2.csv"
    exit 1
    ;;
esac
