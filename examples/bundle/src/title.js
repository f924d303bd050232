import _ from 'lodash';

export const titleOf = (team) => _.startCase(team);
