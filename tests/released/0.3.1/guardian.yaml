sources:
  - {name: runs, path: ~/runs, window: 128000}
retention: {max_age: 3650d, max_size: 50MB}
alerts:
  give_up_after: 3650d
  channels:
    - {type: webhook, name: phone, url: {env: PHONE_URL}, kinds: [loop, approval]}
    - {type: telegram, enabled: false, token: {env: BOT_TOKEN}, user: 7001, answers: true}
rules: {never_run: [git push --force], never_change: ["migrations/**"]}
budget: {session_tokens: 20M}
brake: {enabled: true}
projects:
  - {path: "~/scratch/**", enabled: false}
  - {path: "~/ml/**", alerts: {stalled_after: 2h}}
digests:
  - {name: morning, schedule: "0 7 1 1 *", enabled: false}
