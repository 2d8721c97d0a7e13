- id: fluid-validate
  name: Validate data contracts
  entry: fluid validate
  language: node
  files: (^|[/.])(fluid|odcs|olc|(data)?contract|_system|_domain|(bronze|silver|gold)_\w+_v\d[\d.]*)\.(ya?ml|json)$
  require_serial: true
- id: fluid-diff
  name: Stop breaking changes to data contracts
  entry: fluid diff --against HEAD --fail-on-breaking
  language: node
  # A commit that only deletes a contract names no file.
  always_run: true
  pass_filenames: false
