name: Evaluate entry

on:
  issues:
    types: [opened, edited, labeled]

permissions: {}
cache-mode: none

# No job has a concurrency group, which could cancel a waiting submission. Pushes are retried instead.
jobs:
  receive:
    name: Read the issue
    if: >-
      (!github.event.repository.fork || vars.RUN_CONTEST == 'true') &&
      (github.event.label.name == 'evaluate' ||
        (github.event.action != 'labeled' &&
          (startsWith(github.event.issue.title, '[Entry]') || contains(github.event.issue.labels.*.name, 'entry'))))
    runs-on: ubuntu-latest
    timeout-minutes: 10
    permissions:
      contents: read
      issues: write # to reply
    outputs:
      ticket: ${{ steps.receive.outputs.ticket }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: ./.github/actions/install
      - id: receive
        run: astorids contest receive
        env:
          GITHUB_TOKEN: ${{ github.token }}

  evaluate:
    name: Build and play (runs the entrant's code)
    needs: receive
    if: needs.receive.outputs.ticket
    runs-on: ubuntu-latest
    timeout-minutes: 345
    permissions:
      contents: read
    outputs:
      replays: ${{ steps.upload.outputs.artifact-url }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: ./.github/actions/install
      - run: astorids contest evaluate "$RUNNER_TEMP/handover" --time-limit 5h
        env:
          TICKET: ${{ needs.receive.outputs.ticket }}
      - id: upload
        if: always()
        uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        with:
          name: evaluation
          path: ${{ runner.temp }}/handover
          overwrite: true

  admit:
    name: Check, report and enter
    needs: [receive, evaluate]
    if: always() && needs.receive.outputs.ticket
    runs-on: ubuntu-latest
    timeout-minutes: 15
    permissions:
      actions: write # to start the league
      contents: write # to commit the entry
      issues: write # to report
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: true # it pushes, and runs no entrant's code
      - uses: ./.github/actions/install
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        continue-on-error: true # the next step reports a job that left nothing
        with:
          name: evaluation
          path: ${{ runner.temp }}/handover
      - run: astorids contest admit "$RUNNER_TEMP/handover"
        env:
          GITHUB_TOKEN: ${{ github.token }}
          REPLAYS_URL: ${{ needs.evaluate.outputs.replays }}
          TICKET: ${{ needs.receive.outputs.ticket }}
