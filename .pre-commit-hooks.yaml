- id: derivcheck
  name: derivcheck
  description: Check every `=` of the LaTeX derivations in documents and step files
  language: python
  entry: derivcheck check --allow-empty --try-since HEAD
  files: '(?i)\.(md|markdown|mdx|qmd|rmd|tex|ltx|rst|ipynb|toml)$'
  require_serial: true

- id: derivcheck-source
  name: derivcheck
  description: The same, built by pre-commit, which fetches Rust if there is none
  language: rust
  entry: derivcheck check --allow-empty --try-since HEAD
  files: '(?i)\.(md|markdown|mdx|qmd|rmd|tex|ltx|rst|ipynb|toml)$'
  require_serial: true

- id: derivcheck-installed
  name: derivcheck
  description: The same, with the derivcheck that is on the PATH
  language: system
  entry: derivcheck check --allow-empty --try-since HEAD
  files: '(?i)\.(md|markdown|mdx|qmd|rmd|tex|ltx|rst|ipynb|toml)$'
  require_serial: true
