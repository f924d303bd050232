export function isInStock(product) {
  return product['stock'] > 0;
}
