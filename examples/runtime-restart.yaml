kubefault: 1
summary: No request fails across a restart of the container runtime.
variants:
  usual: {with: {mode: process}}
  misconfigured:
    with: {mode: control-group}
    reproduces: {checks: [served], shows: {journal: cleaning up dead shim, unit: runtime}}
steps:
  - include: web.yaml
  - {fault: restart-service, unit: runtime, kill_mode: <<mode>>}
  - {check: served, always: {requests: shop, failed: 0}, for: 30s}
