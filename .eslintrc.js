// For the viewer's page, which keeps to the syntax that Debian's eslint 6 can parse.
module.exports = {
  root: true,
  env: { browser: true, es6: true },
  parserOptions: { ecmaVersion: 2020, sourceType: "module" },
  extends: "eslint:recommended",
  rules: {
    eqeqeq: "error",
    "max-len": ["error", 110],
    "no-eval": "error",
    "no-implied-eval": "error",
    "no-shadow": "error",
    "no-var": "error",
    "prefer-const": "error",
    quotes: ["error", "double"],
    semi: "error",
    // It takes any assignment after an await for a race.
    "require-atomic-updates": "off",
    // Names from a scenario must stay text.
    "no-restricted-properties": ["error",
      { property: "innerHTML" }, { property: "outerHTML" }, { property: "insertAdjacentHTML" }],
  },
};
