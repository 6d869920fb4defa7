sources:
  - {name: runs, path: ~/runs, window: 128000}
retention: {max_age: 3650d, max_size: 50MB}
alerts:
  give_up_after: 3650d
  channels:
    - {type: webhook, name: phone, url: {env: PHONE_URL}}
