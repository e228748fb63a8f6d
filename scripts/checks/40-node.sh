# The stamp spares a second install of the same lock file.
cmp -s package-lock.json node_modules/.installed ||
  { npm ci --ignore-scripts --no-audit --no-fund && cp package-lock.json node_modules/.installed; }
npm run --silent build:dev
npm run --silent lint
npm test --silent
