name: Competition entry
description: Submit one commit of your agent.
title: "[Entry] "
labels: [entry]
body:
  - type: markdown
    attributes:
      value: >-
        Link to one commit of a public repository with a Dockerfile at its top.
        The rules and limits are in `competition/README.md`.
  - type: textarea
    id: entry
    attributes:
      label: Entry
      description: >-
        `id` is your name on the leaderboard: 1 to 48 lower-case letters, digits, `-` or `_`.
        Use the same id again to replace your entry.
      render: yaml
      value: |
        id: <your-id>
        repo_url: https://github.com/<owner>/<repo>/commit/<hash>
    validations:
      required: true
