// @generated from the supplier's price list
export var catalogue = [{ name: 'tea', price: 450, stock: 12 }];
