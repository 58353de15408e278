nodes:
  start: &greeting
    type: notify
    messages: [Hi]
    on_complete: atlantis
  again:
    <<: *greeting
    messages: [Hi again]
