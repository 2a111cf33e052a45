kubefault: 1
summary: What cannot be read is unknown, so a slip of the pen under `never` is not a pass.
lab: {distro: [labsnap, kubeadm]}
steps:
  # A script might make any pod, so the first slip is not refused at collection.
  - shell: "true"
  - {check: pod, never: {object: pod/wbe, field: status.phase, is: Failed}, for: 1s}
  - {check: field, never: {object: node/node1, field: spec.unscheduleable, is: true}, for: 1s}
  - {check: kind, never: {object: deploymnt/web}, for: 1s}
  - {check: unit, never: {journal: panic, unit: kubelte}, for: 1s}
  - {check: command, never: {shell: systemclt is-failed ssh}, for: 1s}
  - {check: absent-field, never: {object: node/node1, field: spec.unschedulable, is: true}, for: 1s}
