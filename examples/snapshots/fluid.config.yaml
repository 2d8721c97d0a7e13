plugins: [./plugin.mjs]
