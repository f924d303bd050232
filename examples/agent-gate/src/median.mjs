export const median = (numbers) => numbers[Math.floor(numbers.length / 2)];
