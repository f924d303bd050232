export default [
  {
    rules: {
      'dot-notation': 'error',
      'no-else-return': 'error',
      'no-undef': 'error',
      'no-var': 'error',
      'object-shorthand': 'error',
      'prefer-const': 'error',
      'prefer-template': 'error',
    },
  },
];
