rules:
  # The install action must come from the checkout that it installs, and actionlint cannot read `$/`.
  self-repository:
    disable: true
