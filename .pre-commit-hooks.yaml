- id: mdmem-check
  name: mdmem check
  description: Stops a commit that makes a project memory wrong.
  entry: mdmem check --staged --base HEAD
  language: python
  pass_filenames: false
  always_run: true # Deleting a file is what breaks memories most often, and pre-commit passes on no deleted files.
