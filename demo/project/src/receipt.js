export function receipt(items) {
  var lines = items.map((each) => each['quantity'] + ' x ' + each['name']);
  lines.push('Total: ' + dollars(total(items)));
  return lines.join('\n');
}
