export function dollars(cents) {
  let amount = (cents / 100).toFixed(2);
  return '$' + amount;
}
