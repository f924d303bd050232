import groupBy from 'lodash/groupBy.js';
import { titleOf } from './title.js';

/** The players of each team, under the team's title. */
export const byTeam = (players) => groupBy(players, ({ team }) => titleOf(team));
