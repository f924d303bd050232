export function total(items) {
  var sum = 0;
  for (var item of items) sum += item.price * item.quantity;
  return sum;
}
