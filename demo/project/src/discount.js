export function discounted(cents, code) {
  if (code === 'HALF') {
    return cents / 2;
  } else {
    return cents;
  }
}
