# Guardian's configuration. Every value here is the default, so delete whatever you do not change.
# Edits apply at once. `guardian config check` tells of mistakes; `guardian config show` prints the result.
# Durations read 30s, 10m, 4h, 14d; sizes read 500kB, 50MB; counts read 128000 or 128k.

enabled: true          # false: the daemon idles, reads no transcript and sends nothing
state_dir: null        # logs and store; null is $XDG_STATE_HOME/guardian or ~/.local/state/guardian
discover: true         # find the installed agents, also those installed later

sources: []            # transcripts and logs beyond those that discovery finds
#  - name: crew
#    path: ~/runs/**/*.jsonl   # a file, a folder or a pattern
#    format: auto
#    window: 128000            # tokens that the agent can use
#    expect_activity: 26h      # alert when nothing has been written for this long
#  - name: codex               # no path: this adjusts the discovered source of that name
#    enabled: false

watch:
  enabled: true        # re-score as files change, and not only on schedule

checks:                # each writes a report of every live session to checks.jsonl
  - name: routine
    schedule: every 10m   # or five-field cron in quotes, or "@daily"
    enabled: true
    sources: []        # empty is all
    states: []         # empty is all

digests: []            # the report, sent to the channels; one that was missed comes late
#  - {name: morning, schedule: "0 7 * * 1-5", since: 24h}

states:
  fatigue:
    enabled: true
    urgent_percent: 95       # of a known window, in an agent that does not compact
    urgent_compactions: 2    # in a row that each free little
    windows: {}              # by part of a model's name, such as {my-model: 32k}
  drift:
    enabled: true
    urgent_turns: 14         # of work unrelated to the goal
  debt:
    enabled: true
  erosion:
    enabled: true
    urgent_attempts: 5       # without progress
    polling_budget: 2h       # how long paced polling may give one result before it is reported
  fragmentation:
    enabled: true
  staleness:
    enabled: true

retention:
  max_age: 14d         # for the logs and the store
  max_size: 50MB       # for each log, rotated parts included

privacy:
  excerpts: true       # false: no transcript text in any log, alert, store or view

alerts:
  min_severity: medium # low, medium or high
  live_for: 1h         # sessions quiet for longer raise no new alert
  stalled_after: 10m   # three times as long while a tool runs
  blocked_after: 1m    # how long an API error must stand
  waiting_after: 2m    # how long a prompt, a question or an unfinished turn may stand
  finished_after: null # such as 10m: tell of the end of a turn that ran this long
  repeat_after: 4h     # the first reminder; each later one waits twice as long
  group_wait: 3s       # alerts within this time share one message
  give_up_after: 1d    # how long a failing channel is tried
  quiet_hours: null    # such as 22:00-07:00; what still fires afterwards is sent
  channels: []         # nothing leaves the machine unless a channel says so
#    - {type: desktop}
#    - {type: telegram, token: {file: ~/.config/guardian/bot}, user: 7001, answers: true}
#    - {type: ntfy, url: {env: NTFY_URL}, kinds: [approval, question, loop]}
#    - {type: apprise, url: {env: SLACK_URL}, excerpts: false}   # no transcript text
#    - {type: webhook, url: "https://example.org/hook", send: all}
#    - {type: command, command: [logger, -t, guardian]}
#    - {type: alertmanager, url: "http://127.0.0.1:9093"}

heartbeat:
  url: null            # fetched while the daemon is healthy, for a dead man's switch
  every: 5m

metrics:
  listen: null         # such as 127.0.0.1:9464, for Prometheus

nudges:                # they reach only the agents for which you ran `guardian hook install`
  enabled: true
  max_per_session: 5
  expire_after: 10m    # a nudge not collected by then is dropped
  fatigue: false       # warnings of a filling window make models give up early
  openclaw:            # OpenClaw has no hooks, but a webhook
    url: null
    token: null

rules:                 # beside those that you type; `guardian rules` shows what is in force
  files: true          # read them from CLAUDE.md, AGENTS.md, GEMINI.md and their like
  never_run: []        # such as "git push --force"
  never_change: []     # such as "migrations/**"

budget:
  session_tokens: null # such as 20M, for a session with its subagents
  quota_percent: null  # of a plan's limit, where the agent records it

brake:                 # needs the hook
  enabled: false
  after_attempts: 10   # without progress
  hold_rules: true     # hold a call that would break a rule, once
  second_look: true    # refuse a stop that is unfinished or claims too much, once

projects: []           # the first whose pattern matches the session's folder; "DIR/**" matches DIR too
#  - {path: "~/scratch/**", enabled: false}   # ignored: no alert, nudge or brake
#  - path: ~/ml/**                            # only the keys given differ
#    alerts: {stalled_after: 2h}
#    states: {erosion: {urgent_attempts: 20}} # also rules, budget and brake
