plugins:
  - ./plugin.mjs
