start_node: strat
timezone: Europe/Berln
prompt_retry: 3
working_time:
  office:
    mon-fry: 9-17
    sat: 9am-5pm
abandoned_bot_settings:
  first_retry: {timeout: 90}
  abandoned: {timeout: 5, node: atlantis}
smart_resolved: start
properties:
  my-limit: 3
collections:
  orders: {ttl: 30 parsecs}
  notes: {model: {body: text}}
  fine: {}
triggers:
  both: {every: 1h, cron: "0 9 * * *", node: quiet, preserve: sure}
  nowhere: {every: 1h}
nodes:
  start: {type: func, func_type: system, func_id: checkWorkingTime, on_complete: quiet}
  quiet:
    type: func
    func_type: dataStorage
    func_id: set
    params: {collection: orders, data: {}}
    on_complete: resolved
