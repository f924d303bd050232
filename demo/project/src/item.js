export function item(name, price, quantity) {
  return { name: name, price: price, quantity: quantity };
}
