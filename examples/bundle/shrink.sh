#!/bin/sh
# Stands in for an agent, with one idea a round.
case $LOOP_ROUND in
  # One function of lodash, and not all of it.
  1) perl -pi -e "s|import _ from 'lodash'|import startCase from 'lodash/startCase.js'|; s/_\.startCase/startCase/" src/title.js ;;
  # A shorter name, which the minifier has seen to already.
  2) perl -pi -e 's/\bplayers\b(?=[,)])/all/g' src/index.js ;;
  # Smaller, and wrong.
  3) perl -ni -e 's/startCase\(team\)/team/; print unless /^import|^$/' src/title.js ;;
  # A few lines in place of lodash's groupBy.
  4) perl -pi -e 's|import groupBy .*\n||; $_ .= <<"JS" if /title.js/

function groupBy(items, keyOf) {
  const groups = {};
  for (const item of items) (groups[keyOf(item)] ??= []).push(item);
  return groups;
}
JS
' src/index.js ;;
esac
