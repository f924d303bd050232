// @generated
export const pathOf = (url) => url.substr(8);
