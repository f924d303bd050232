export const monthOf = (day) => day.substr(5, 2);
