name: League

on:
  workflow_dispatch:
  schedule:
    - cron: "17 3 * * *"

permissions: {}
cache-mode: none

# A run that is cancelled while it waits loses nothing: the one that replaces it plays all that is missing.
concurrency:
  group: league

jobs:
  plan:
    name: Share out the missing matches
    if: ${{ !github.event.repository.fork || vars.RUN_CONTEST == 'true' }}
    runs-on: ubuntu-latest
    timeout-minutes: 15
    permissions:
      contents: read
    outputs:
      shards: ${{ steps.plan.outputs.shards }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          ref: ${{ github.ref }} # the tip, not the commit at which this run began to wait
          persist-credentials: false
      - uses: ./.github/actions/install
      - id: plan
        run: astorids contest plan

  play:
    name: Play shard ${{ matrix.shard }} (runs entrants' code)
    needs: plan
    strategy:
      fail-fast: false
      matrix:
        shard: ${{ fromJSON(needs.plan.outputs.shards) }}
    runs-on: ubuntu-latest
    timeout-minutes: 355
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          ref: ${{ github.ref }}
          persist-credentials: false
      - uses: ./.github/actions/install
      - run: astorids contest play "$RUNNER_TEMP/handover" --shard "$SHARD" --time-limit 5h
        env:
          SHARD: ${{ matrix.shard }}
      - if: always()
        uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        with:
          name: league-${{ strategy.job-index }}
          path: ${{ runner.temp }}/handover
          overwrite: true

  publish:
    name: Check and commit the results
    needs: play
    if: always() && needs.play.result != 'skipped'
    runs-on: ubuntu-latest
    timeout-minutes: 30
    permissions:
      contents: write # to commit the results
    outputs:
      changed: ${{ steps.publish.outputs.changed }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          ref: ${{ github.ref }}
          persist-credentials: true # it pushes, and runs no entrant's code
      - uses: ./.github/actions/install
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          pattern: league-*
          merge-multiple: true # each shard has a folder of its own inside
          path: ${{ runner.temp }}/handover
      - id: publish
        run: astorids contest publish "$RUNNER_TEMP/handover"
      - run: astorids contest site "$RUNNER_TEMP/handover" --out "$RUNNER_TEMP/site"
      - uses: actions/upload-pages-artifact@fc324d3547104276b827a68afc52ff2a11cc49c9 # v5.0.0
        with:
          path: ${{ runner.temp }}/site

  deploy:
    name: Publish the site
    needs: publish
    # A deployment replaces the whole site, so a night with no matches leaves the last replays up.
    if: >-
      !cancelled() && needs.publish.result == 'success' && vars.PUBLISH_SITE != 'false' &&
      (needs.publish.outputs.changed == 'true' || github.event_name == 'workflow_dispatch')
    runs-on: ubuntu-latest
    timeout-minutes: 15
    permissions:
      id-token: write # to prove where the deployment comes from
      pages: write # to deploy
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
    steps:
      - id: deploy
        uses: actions/deploy-pages@cd2ce8fcbc39b97be8ca5fce6e763baed58fa128 # v5.0.0
