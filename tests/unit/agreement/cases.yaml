# Each row is a check, what happens, and its true `answer`: held, violated or unknown. Where shell
# cannot tell what kubefault can, the row adds `script: unknown`.
#
# `before` is the cluster before the fault, and `after` has an entry for each second after it:
#   KIND/NAME: {...}  merged into the object, or into a new and healthy one; null deletes it.
#                     With an `id`, a new object takes the name.
#   briefly: {...}    the same, just before: a state that only a watch sees
#   running: [web]    the pods that have processes (default: those of the API); web' is a second copy,
#                     and web? has lost its mounts
#   logged: [...]     the kubelet's new lines
#   started: [a, a]   systemd's lines about a start of the kubelet, by the ID of the run
#   printed: {web: [...]}   a pod's new lines; with none, it has an empty log
#   files: {PATH: text}, mounts: [PATH]   in a path, @web is that pod's folder; null removes a file.
#                     At the end of a path, @web is its UID
#   units: {NAME: state}, metrics: {SOURCE: text}
#   staged: [pvc-1]   block volumes that have a staging folder
#   left_by: [old]    pods whose directory is still there
#   sent: .x          each second's requests of the client `shop` from now on: answered, and failed
#   trap: set         the trap `kill` is set, or has struck
#   down: [...]       api, kubelet (renews no lease), node (no journal, no list of processes), client
#   node2: {...}      with `nodes: 2` or 3: that node's own running, logged, left_by and down
# `from` is the pod in whose network the client runs.
# `later` is an entry for the time after the window.
# `type` is the field's type by the API's schema. A script can read the second from $MOMENT,
# and its node from $ASKED.

# Typed values
an omitted number is zero:
  never: {object: deployment/web, field: status.readyReplicas, is: 0}
  before: {deployment/web: {}, pod/web: {}}
  after: [{deployment/web: {status: {readyReplicas: null}}}]
  answer: violated
an omitted boolean is false, if the schema says that it is one:
  always: &host-network {object: pod/web, field: spec.hostNetwork, is: false}
  type: boolean
  before: &web {pod/web: {}}
  answer: held
what is omitted and has no known type is neither: {always: *host-network, before: *web, answer: unknown}
an entry of a map is not empty for being absent:
  never: {object: pod/web, field: metadata.labels.tier, is: ""}
  type: other
  before: *web
  answer: held
a field with no parent is absent, not zero:
  never: {object: pod/web, field: "status.containerStatuses[0].state.terminated.exitCode", is: 0}
  type: number
  before: *web
  answer: held
quantities compare by value:
  never: {object: pod/web, field: spec.overhead.cpu, is: 0.5}
  before: &sized {pod/web: {spec: {overhead: {cpu: 500m, memory: 64Mi}}}}
  answer: violated
a bound is exact:
  always: {object: pod/web, field: spec.overhead.memory, at_least: 67108864, at_most: 64Mi}
  before: *sized
  answer: held
one byte less is less:
  always: {object: pod/web, field: spec.overhead.memory, at_most: 67108863}
  before: *sized
  answer: violated
a word has no size:
  never: {object: pod/web, field: status.phase, at_least: 1}
  before: *web
  answer: unknown
a boolean is never a word:
  never: {object: pod/web, field: "status.containerStatuses[0].ready", is: Ready}
  before: *web
  answer: unknown
a list is never a word: {never: {object: pod/web, field: spec.containers, is: main}, before: *web, answer: unknown}
a map is matched as compact JSON:
  always: {object: pod/web, field: metadata.labels, matches: '^\{"app":"web","b":"\\u00e9\\""\}$'}
  before: {pod/web: {metadata: {labels: {b: é"}}}}
  answer: held
a key may have dots, and text may have anything:
  always: {object: pod/web, field: '{.metadata.annotations.a\.b/c}', is: "é 'x' $(y)\n\\"}
  before: {pod/web: {metadata: {annotations: {a.b/c: "é 'x' $(y)\n\\"}}}}
  answer: held
a pattern that no phase matches:
  never: {object: pod/web, field: status.phase, matches: CrashLoopBackOff|Error}
  before: *web
  answer: unknown
a pattern that one does: {never: {object: pod/web, field: status.phase, matches: Failed|Error}, before: *web, answer: held}
a pattern that no status matches:
  never: {object: pod/web, field: "status.conditions[0].status", matches: false}
  before: *web
  answer: unknown
a unit that no quantity has: {never: {object: pod/web, field: spec.overhead.memory, is: 64MiB}, before: *sized, answer: unknown}
a map is the same however its JSON is laid out:
  never: {object: pod/web, field: metadata.labels, is: '{"b": "é", "app": "web"}'}
  before: {pod/web: {metadata: {labels: {b: é}}}}
  answer: violated
another map is not: {never: {object: pod/web, field: metadata.labels, is: '{"app": "db"}'}, before: *web, answer: held}
nor is what is no JSON: {never: {object: pod/web, field: spec.containers, is: "[main]"}, before: *web, answer: unknown}

# Elements and filters
one element breaks a never:
  never: {object: pod/web, field: "status.containerStatuses[*].ready", is: false}
  before: &duo
    pod/web:
      spec: {containers: [{name: main}, {name: side}]}
      status: {containerStatuses: [{name: main, ready: true}, {name: side, ready: false, restartCount: 3}]}
  answer: violated
an eventually needs every element:
  eventually: {object: pod/web, field: "status.containerStatuses[*].ready", is: true}
  before: *duo
  answer: violated
a filter chooses its element:
  always: {object: pod/web, field: 'status.containerStatuses[?(@.name=="main")].ready', is: true}
  before: *duo
  answer: held
a filter compares numbers, and takes an omitted one for zero:
  always: {object: pod/web, field: "status.containerStatuses[?(@.restartCount<2)].name", is: main}
  before: *duo
  answer: held
an index may count from the end:
  always: {object: pod/web, field: "spec.containers[-1].name", is: side}
  before: *duo
  answer: held
a container that the pod lacks:
  never: {object: pod/web, field: 'status.containerStatuses[?(@.name=="web")].ready', is: false}
  before: *duo
  answer: unknown
a condition in the wrong case:
  never: {object: pod/web, field: 'status.conditions[?(@.type=="ready")].status', is: false}
  before: *web
  answer: unknown
a condition that is honestly absent:
  never: {object: pod/web, field: 'status.conditions[?(@.type=="DisruptionTarget")].status', is: true}
  before: *web
  answer: held
a filter that could never leave anything out:
  never: {object: pod/web, field: 'status.conditions[?(@.status!="Treu")]'}
  before: *web
  answer: unknown
the same, by its type:
  never: {object: pod/web, field: 'status.containerStatuses[?(@.ready!="ready")]'}
  before: *web
  answer: unknown
a filter that happens to leave nothing out:
  always: {object: pod/web, field: 'status.containerStatuses[?(@.name!="proxy")].ready', is: true}
  before: *web
  answer: held

# Counts
a count on the condition:
  always: {object: {selector: app=web}, field: status.phase, is: Running, count: 1}
  before: &two {pod/a: {}, pod/b: {}}
  answer: violated
a count on the selection: {always: {object: {selector: app=web, count: 2}}, before: *two, answer: held}
a count on the selection of another condition:
  always: {same_containers: {selector: app=web, count: 3}}
  before: *two
  answer: violated
the same, when it is right: {always: {same_containers: {selector: app=web, count: 2}}, before: *two, answer: held}
a count of none looks at every element:
  always: {object: pod/web, field: "status.containerStatuses[*].ready", is: false, count: 0}
  before: *duo
  answer: violated
one object breaks a never:
  never: {object: {selector: app=web}, field: status.phase, is: Failed}
  before: *two
  after: [&b-fails {pod/b: {status: {phase: Failed}}}]
  answer: violated
an eventually needs every object:
  eventually: {object: {selector: app=web}, field: status.phase, is: Failed}
  before: *two
  after: [*b-fails]
  answer: violated

# Names
the node has another name:
  always: &node-ready {object: node/node1, field: &ready 'status.conditions[?(@.type=="Ready")].status', is: true}
  before: &node {node/node1: {}}
  answer: held
so have its static pods: {always: {copies: etcd-node1, is: 1}, before: {pod/etcd-node1: {}}, answer: held}
and so it is in a value:
  always: {object: pod/web, field: spec.nodeName, is: node1}
  before: {pod/web: {spec: {nodeName: node1}}}
  answer: held
a misspelt pod is not unready: {eventually: {object: wbe, field: *ready, is: true}, before: *web, answer: unknown}
a misspelt pod is not gone: {eventually: {gone: wbe}, before: *web, answer: unknown}
a misspelt pod has no number of copies: {always: {copies: wbe, is: 1}, before: *web, answer: unknown}
a misspelt pod has no absence of events: {never: {event: Killing, object: wbe}, before: *web, answer: unknown}
a pod that was there is gone: {eventually: {gone: web}, before: *web, after: [{pod/web: null}], answer: held}
a pod that stays is not: {eventually: {gone: web}, before: *web, answer: violated}
a pod may come later: {eventually: {object: web, field: *ready, is: true}, after: [{}, *web], answer: held}
a unit that does not exist: {eventually: {journal: started, unit: kubelte}, answer: unknown}

# Processes
a replaced pod counts with its predecessor:
  always: {copies: db-0, at_most: 1}
  before: {pod/db-0: {}}
  after: [{}, {pod/db-0: {id: heir}, running: [db-0, heir]}]
  answer: violated
but not once that has stopped:
  always: {copies: db-0, is: 1}
  before: {pod/db-0: {}}
  after: [{}, {pod/db-0: {id: heir}}]
  answer: held
one pod runs twice: {never: {copies: web, is: 2}, before: *web, after: [{running: [web, web']}], answer: violated}
a copy that has lost its mounts is still a copy:
  always: {copies: web, at_most: 1}
  before: *web
  after: [{running: ["web?", web']}]
  answer: violated
and so is one that began after the fault:
  always: {copies: web, is: 1}
  before: *web
  after: [{running: [web']}, {running: ["web'?"]}]
  answer: held
a static pod runs under another UID:
  always: {copies: web, is: 1}
  before:
    pod/web: {metadata: {annotations: {kubernetes.io/config.mirror: 2053dbbf-6ec7-135c-4e99-4d3464c478db}}}
    running: [static]
  answer: held
processes are counted while the API is down:
  always: {copies: web, is: 1}
  before: *web
  after: [{down: [api]}]
  answer: held
new containers are not the same: {always: {same_containers: web}, before: *web, after: [{running: [web']}], answer: violated}
with no containers before, there is nothing to compare:
  always: {same_containers: web}
  before: {pod/web: {}, running: []}
  answer: unknown
a directory is left: {eventually: {leftovers: none}, before: *web, after: [{left_by: [old]}], answer: violated}
nothing is left: {eventually: &clean {leftovers: none}, before: *web, answer: held}
a pod that runs twice is a leftover: {eventually: *clean, before: *web, after: &doubled [{running: [web, web']}], answer: violated}
of its own kind: {eventually: {leftovers: none, kind: duplicate, pod: web}, before: *web, after: *doubled, answer: violated}
and of no other: {eventually: {leftovers: none, kind: veth}, before: *web, after: *doubled, answer: held}
a copy that has lost its mounts is one too: {eventually: *clean, before: *web, after: [{running: ["web?", web']}], answer: violated}
a mount of a pod that is stuck in its deletion:
  eventually: *clean
  before: *web
  after: [{pod/web: {metadata: {deletionTimestamp: now}}, running: [], mounts: ["@web/volumes/a"]}]
  answer: violated
a staged volume that a pod awaits:
  eventually: *clean
  before: &claimed
    pod/web: {spec: {volumes: [{name: tmp}, {name: data, persistentVolumeClaim: {claimName: web-data}}]}}
    persistentvolumeclaim/web-data: {spec: {volumeName: pvc-1}}
    persistentvolume/pvc-1: {spec: {csi: {volumeHandle: handle}}}
    mounts: [&staged /var/lib/kubelet/plugins/kubernetes.io/csi/lab/c2a116aa910d147bd5bdacc2f1cc4430148955f450654ed756e9c93de1b1e1d2/globalmount]
  answer: held
staged by its name: {eventually: *clean, before: *claimed, after: [{mounts: [/var/lib/kubelet/plugins/kubernetes.io/csi/pv/pvc-1/globalmount]}], answer: held}
staged for an ephemeral claim: {eventually: *clean, before: *claimed, after: [{pod/web: {spec: {volumes: [{name: data, ephemeral: {volumeClaimTemplate: {}}}]}}}], answer: held}
a claim excuses no other volume: {eventually: *clean, before: *claimed, after: [{mounts: [/var/lib/kubelet/plugins/kubernetes.io/csi/pv/pvc-2/globalmount]}], answer: violated}
nor any other leftover: {eventually: *clean, before: *claimed, after: [{left_by: [old]}], answer: violated}
staged for a pod that is gone: {eventually: *clean, before: *claimed, after: [{pod/web: null}], answer: violated}
staged for a pod that has finished: {eventually: *clean, before: *claimed, after: [{pod/web: {status: {phase: Succeeded}}}], answer: violated}
staged for a pod that is being deleted: {eventually: *clean, before: *claimed, after: [{pod/web: {metadata: {deletionTimestamp: now}}, running: []}], answer: violated}
staged on another node than the pod's: {nodes: 2, eventually: *clean, before: *claimed, after: [{node2: {mounts: [*staged]}}], answer: violated}
a staged block volume that a pod awaits: {eventually: *clean, before: *claimed, after: &block [{mounts: [&staged-block /var/lib/kubelet/plugins/kubernetes.io/csi/volumeDevices/staging/pvc-1/device]}], answer: held}
one that no pod claims: {eventually: *clean, before: *web, after: *block, answer: violated}
one that is staged with no mount: {eventually: *clean, before: *web, after: &unmounted [{staged: [pvc-1]}], answer: violated}
the same, for a pod that awaits it: {eventually: *clean, before: *claimed, after: *unmounted, answer: held}
the same, and published: {eventually: *clean, before: *web, after: [{staged: [pvc-1], mounts: [/var/lib/kubelet/plugins/kubernetes.io/csi/volumeDevices/publish/pvc-1/@web]}], answer: held}
a block volume that is mapped for a pod:
  eventually: *clean
  before: *web
  after: [{mounts: [*staged-block, /var/lib/kubelet/plugins/kubernetes.io/csi/volumeDevices/publish/pvc-1/@web, /var/lib/kubelet/plugins/kubernetes.io/csi/volumeDevices/pvc-1/dev/@web]}]
  answer: held
published for a pod that is gone: {eventually: *clean, before: *web, after: [{mounts: [/var/lib/kubelet/plugins/kubernetes.io/csi/volumeDevices/publish/pvc-1/@old]}], answer: violated}
mapped for a pod that is gone: {eventually: *clean, before: *web, after: [{mounts: [/var/lib/kubelet/plugins/kubernetes.io/csi/volumeDevices/pvc-1/dev/@old]}], answer: violated}

# The node's word
an unharmed pod is ready: {eventually: &web-ready {object: web, field: *ready, is: true}, before: *web, answer: held}
a dead pod still reads ready: {eventually: *web-ready, before: *web, after: &dies [{running: []}], answer: unknown}
a dead pod is found out:
  eventually: *web-ready
  before: *web
  after: [{running: []}, &unready {pod/web: {status: {conditions: [{type: Ready, status: "False"}]}}}]
  answer: violated
a dead pod has not stayed ready: {always: *web-ready, before: *web, after: *dies, answer: unknown}
nor has it never been unready:
  never: {object: web, field: *ready, is: false}
  before: *web
  after: *dies
  answer: unknown
a status that has changed since the fault is news:
  eventually: {object: web, field: status.reason, is: Evicted}
  before: *web
  after: [{pod/web: {status: {reason: Evicted}}, running: []}]
  answer: held
a deployment's pods run:
  eventually: &one-ready {object: deployment/web, field: status.readyReplicas, is: 1}
  before: &deployed {deployment/web: {}, pod/web: {}}
  answer: held
a deployment's pods are dead: {eventually: *one-ready, before: *deployed, after: *dies, answer: unknown}
a node with no kubelet still reads ready:
  eventually: *node-ready
  before: *node
  after: [{down: [kubelet]}]
  answer: unknown
its kubelet may die late in the window:
  always: *node-ready
  before: *node
  after: [{}, {down: [kubelet]}]
  answer: unknown
a node that denies a status is no gap: {always: *web-ready, gaps: allow, before: *web, after: *dies, answer: unknown}
nor is it beside another part:
  always: {all: [{object: web}, *web-ready]}
  gaps: allow
  before: *web
  after: *dies
  answer: unknown
a silent kubelet is one:
  always: *node-ready
  gaps: allow
  before: *node
  after: [{down: [kubelet]}]
  answer: held
  script: unknown

# Time
a state between two looks:
  always: *web-ready
  before: *web
  after: [{briefly: *unready, pod/web: {status: {conditions: [{type: Ready, status: "True"}]}}}]
  answer: violated
the same in a combination:
  always: {all: [*web-ready, {copies: web, is: 1}]}
  before: *web
  after: [{briefly: *unready, pod/web: {status: {conditions: [{type: Ready, status: "True"}]}}}]
  answer: violated
  script: unknown
a gap in an always: {always: *web-ready, before: *web, after: &outage [{down: [api]}, {down: []}], answer: unknown}
a gap that is allowed: {always: *web-ready, gaps: allow, before: *web, after: *outage, answer: held}
a gap excuses no breach: {always: *web-ready, before: *web, after: [*unready, {down: [api]}], answer: violated}
a gap in an eventually: {eventually: {gone: web}, before: *web, after: *outage, answer: unknown}
the same, allowed: {eventually: {gone: web}, gaps: allow, before: *web, after: *outage, answer: violated}
a gap at the end: {eventually: {gone: web}, gaps: allow, before: *web, after: [{down: [api]}], answer: unknown}
a gap in the processes:
  always: {copies: web, is: 1}
  before: *web
  after: [{down: [node]}, {down: []}]
  answer: unknown
what is unreadable is no gap:
  always: {shell: '[ "$MOMENT" != 1 ] || exit 3'}
  gaps: allow
  after: [{}, {}]
  answer: unknown
true, but not for long enough:
  eventually: {shell: '[ "$MOMENT" != 3 ]'}
  stable_for: 2s
  after: &four [{}, {}, {}, {}]
  answer: violated
true for long enough: {eventually: {shell: '[ "$MOMENT" != 1 ]'}, stable_for: 2s, after: *four, answer: held}
a gap that is allowed is no lapse:
  eventually: *web-ready
  stable_for: 3s
  gaps: allow
  before: *web
  after: [{}, {}, {down: [api]}, {down: []}, {}]
  answer: unknown
a lapse after it is one:
  eventually: {shell: '[ "$MOMENT" != 4 ] && [ "$MOMENT" != 6 ]'}
  stable_for: 3s
  gaps: allow
  after: [{}, {down: [node]}, {down: []}, {}, {}]
  answer: violated

# Scripts
a script prints 0 and exits 1: {never: {shell: grep -c x /dev/null, is: 0}, answer: violated}
a word keeps its spelling: {never: {shell: echo no, is: no}, answer: violated}
another word for the same is neither: {never: {shell: echo off, is: no}, answer: unknown}
a version is not a number: {never: {shell: echo 1.30, is: "1.3"}, answer: unknown}
a file that cannot be read has not got the value: {always: {shell: cat /no/such/file, is: 0}, answer: violated}
nor is it known to lack it: {never: {shell: cat /no/such/file, is: 0}, answer: unknown}
a failed line in a subshell: {always: {shell: "(test -e /no/such/file; true)"}, answer: unknown}
a substitution that complains: {never: {shell: 'test "$(cat /no/such/file)" = bad'}, answer: unknown}
nor does its failure pass for another value: {always: {shell: 'test "$(cat /no/such/file)" != bad'}, answer: unknown}
a substitution that finds nothing: {never: {shell: 'test "$(grep x /dev/null)" = bad'}, answer: held}
a failed first line: {always: {shell: "test -e /no/such/file\ntrue"}, answer: unknown}
a command that does not exist: {never: {shell: "dmsg | grep -q Linux"}, answer: unknown}
a pipe whose source complains: {never: {shell: "cat /no/such/file | grep -q x"}, answer: unknown}
a pipe that finds nothing: {never: {shell: "grep x /dev/null | grep -q y"}, answer: held}
a negated command that cannot read: {always: {shell: "! grep -q x /no/such/file"}, answer: unknown}
a negated program that does not exist: {always: {shell: "! /usr/bin/dmsg"}, answer: unknown}
a negated search that finds nothing: {always: {shell: "! grep -q x /dev/null"}, answer: held}
a source that refuses is no proof of absence:
  never: &refused
    shell: echo 'The connection to the server was refused - did you specify the right host?' >&2; exit 1
  answer: unknown
but it is no presence either: {always: *refused, answer: violated}
nor is it an absence under a negation:
  always: {shell: "! (echo 'Unable to connect to the server: EOF' >&2; exit 1)"}
  answer: unknown
a source that fails:
  never: {shell: "echo 'Error from server (InternalError): etcd' >&2; exit 1"}
  answer: unknown
a source that says it has none:
  never: {shell: "echo 'Error from server (NotFound): pods x not found' >&2; exit 1"}
  answer: held
the same under a negation:
  always: {shell: "! (echo 'Error from server (NotFound): pods x not found' >&2; exit 1)"}
  answer: held
a source that answers at the second try: {always: {shell: "echo 'connection refused' >&2"}, answer: held}
a script does not find itself: {never: {shell: "grep -qs 'mark-of-the-[s]cript' /proc/$$/cmdline # mark-of-the-script"}, answer: held}
a pattern spans lines: {always: {shell: 'printf "a\nB\n"', matches: '(?i)^a\sb$'}, answer: held}
an anchor may be meant for any line: {never: {shell: 'printf "ok\nbad\nok\n"', matches: ^bad$}, answer: unknown}
or for the whole output: {always: {shell: 'printf "ok\nbad\n"', matches: ^ok$}, answer: unknown}
a pattern can say which: {never: {shell: 'printf "ok\nbad\nok\n"', matches: '(?m)^bad$'}, answer: violated}
the whole output has anchors of its own: {never: {shell: 'printf "ok\nbad\n"', matches: '\Abad'}, answer: held}
a field has lines too:
  never: {object: pod/web, field: metadata.annotations.note, matches: ^bad}
  before: &noted {pod/web: {metadata: {annotations: {note: "ok\nbad\n"}}}}
  answer: unknown
but no empty one after its last:
  never: {object: pod/web, field: metadata.annotations.note, matches: ^$}
  before: *noted
  answer: held
no output may be an omitted zero: {never: {shell: printf "", is: 0}, answer: unknown}
or an omitted false: {eventually: {shell: printf "", is: false}, answer: unknown}
a silent success may be what is meant by true: {never: {shell: test -e /, is: true}, answer: unknown}
and a silent failure by false: {never: {shell: test -e /no/such/file, is: false}, answer: unknown}
a silent failure is not true either way: {never: {shell: test -e /no/such/file, is: true}, answer: held}
but it is not one: {never: {shell: printf "", is: 1}, answer: held}

# Lines and events
a line about the node: {never: {journal: node1 lost}, after: [{logged: [node1 lost]}], answer: violated}
a line from before the fault: {never: {journal: oops}, before: {logged: [oops]}, answer: held}
too few lines: {eventually: {journal: oops, at_least: 3}, after: [{logged: [oops, oops]}], answer: violated}
a journal that does not answer: {never: {journal: oops}, after: [{down: [node]}], answer: unknown}
an event from before the fault:
  never: {event: Killing}
  before: &killed {pod/web: {}, pod/db: {}, event/e: {reason: Killing, count: 5}}
  answer: held
an event that repeats:
  never: {event: Killing, object: web, at_least: 2}
  before: *killed
  after: &twice [{event/e: {count: 7}}]
  answer: violated
an event by its type: {never: {event: Warning}, before: *web, after: [{event/e: {type: Warning, reason: BackOff}}], answer: violated}
an event of another type: {never: {event: Warning}, before: *web, after: [{event/e: {type: Normal, reason: Pulled}}], answer: held}
only the repeats count: {never: {event: Killing, at_least: 3}, before: *killed, after: *twice, answer: held}
an event about another pod: {never: {event: Killing, object: db}, before: *killed, after: *twice, answer: held}
an event that is deleted between two looks:
  never: {event: Killing}
  before: *web
  after: &fleeting [{}, {briefly: {event/e: {reason: Killing}}, event/e: null}, {}]
  answer: violated
one that is awaited: {eventually: {event: Killing, object: web}, before: *web, after: *fleeting, answer: held}
a deleted event counts once: {never: {event: Killing, at_least: 2}, before: *web, after: *fleeting, answer: held}
a deleted event and its successor add up:
  never: {event: Killing, at_least: 2}
  before: *web
  after: [{event/e: {reason: Killing}}, {event/e: null, event/f: {reason: Killing}}]
  answer: violated
an event that comes and goes while the watch is away:
  never: {event: Killing}
  before: *killed
  after: [{down: [watch]}, &unwatched {briefly: {event/f: {reason: Killing}}, event/f: null}, {down: []}, {}]
  answer: violated
a watch that was away has missed nothing: {never: {event: Killing}, before: *killed, after: [{down: [watch]}, {down: []}, {}], answer: held}
a watch that was away for too long:
  never: {event: Killing}
  before: *killed
  after: &forgotten [{down: [watch]}, *unwatched, {down: [replay]}, {down: []}, {}]
  answer: violated
  script: unknown
which may be allowed: {never: {event: Pulled}, gaps: allow, before: *killed, after: *forgotten, answer: held}
a watch that starts afresh sees what comes next:
  never: {event: Killing}
  before: *killed
  after: [{down: [replay]}, *unwatched, {}]
  answer: violated
an event that was deleted before the fault:
  never: {event: Killing}
  before: {pod/web: {}, briefly: {event/e: {reason: Killing}}, event/e: null}
  answer: held
an old event that is deleted has not repeated: {never: {event: Killing}, before: *killed, after: [{event/e: null}], answer: held}
a class as grep writes it: {never: {journal: "exit[[:space:]][[:digit:]]+"}, after: [{logged: [exit 137]}], answer: violated}
a pattern in a block:
  never:
    journal: >
      failed: "oops"
  after: [{logged: ['failed: "oops"']}]
  answer: violated
output in a block:
  never:
    shell: echo a; echo b
    is: |
      a
      b
  answer: violated
a node after an escape: {never: {journal: '\bnode1\b lost'}, after: &lost-node [{logged: [node1 lost]}], answer: violated}
a node by a class: {never: {journal: 'node[12] lost'}, after: *lost-node, answer: violated}
a node in a script's output: {always: {shell: echo etcd-node1, matches: '^etcd-node\d$'}, answer: held}
an escape that Perl lacks: {never: {journal: 'caf\u00e9 \\u\Z'}, after: [{logged: ['café \u']}], answer: violated}

# Combinations
false outweighs unknown in an all: {always: {all: [{shell: exit 3}, {shell: "false"}]}, answer: violated}
true does not: {always: {all: [{shell: exit 3}, {shell: "true"}]}, answer: unknown}
true outweighs unknown in an any: {always: {any: [{shell: exit 3}, {shell: "true"}]}, answer: held}
a misspelt name beside a true part:
  eventually: {any: [{gone: wbe}, {shell: "true"}]}
  answer: held
  script: unknown

# Several nodes
a second copy on another node:
  nodes: 3
  always: &once {copies: web, at_most: 1}
  before: *web
  after: [{node3: {running: ["web'"]}}]
  answer: violated
a pod that runs only on another node:
  nodes: 2
  always: {copies: web, is: 1}
  before: &far {pod/web: {}, running: [], node2: {running: [web]}}
  answer: held
another node bears out a status: {nodes: 2, always: *web-ready, before: *far, answer: held}
new containers on another node:
  nodes: 2
  always: {same_containers: web}
  before: *far
  after: [{node2: {running: ["web'"]}}]
  answer: violated
a silent node may run a copy:
  nodes: 2
  always: *once
  before: *web
  after: &silence [{node2: {down: [node]}}, {node2: {down: []}}]
  answer: unknown
its silence is a gap, which can be allowed: {nodes: 2, always: *once, gaps: allow, before: *web, after: *silence, answer: held}
a line on the node that is asked:
  nodes: 3
  never: {journal: "^node2 saw node3$", node: node2}
  after: [{node2: {logged: [node2 saw node3]}}]
  answer: violated
a line on the other nodes:
  nodes: 3
  never: {journal: oops, node: node2}
  after: [{logged: [oops], node3: {logged: [oops]}}]
  answer: held
an old line on another node: {nodes: 2, never: {journal: oops, node: node2}, before: {node2: {logged: [oops]}}, answer: held}
a unit that another node lacks: {nodes: 2, never: {journal: oops, unit: kublet, node: node2}, answer: unknown}
the journal of a silent node:
  nodes: 2
  never: {journal: oops, node: node2}
  after: &lost [{node2: {down: [node]}}]
  answer: unknown
a script runs on its node: {nodes: 3, always: {shell: 'echo "${ASKED#node}"', is: 3, node: node3}, answer: held}
a script fails on its node: {nodes: 2, always: {shell: '[ "${ASKED#node}" = 1 ]', node: node2}, answer: violated}
a script on a silent node: {nodes: 2, never: {shell: "false", node: node2}, after: *silence, answer: unknown}
the same, where gaps are allowed: {nodes: 2, never: {shell: "false", node: node2}, gaps: allow, after: *silence, answer: held}
a script that exits 255 is no gap:
  nodes: 2
  always: {shell: '[ "$MOMENT" != 1 ] || exit 255', node: node2}
  gaps: allow
  after: [{}, {}]
  answer: unknown
a leftover on another node:
  nodes: 3
  eventually: {leftovers: none}
  after: [{node3: {left_by: [old]}}]
  answer: violated
no leftovers on any node: {nodes: 3, eventually: {leftovers: none}, answer: held}
the census of a silent node: {nodes: 2, eventually: {leftovers: none}, after: *lost, answer: unknown}

# Files and mounts
a file appears: {eventually: {file: /etc/a b}, after: [{}, {files: {/etc/a b: ""}}], answer: held}
a file stays away: {never: {file: /etc/a}, answer: held}
a file goes: {always: {file: $KUBELET_ROOT/a}, before: {files: {/var/lib/kubelet/a: x}}, after: [{files: {/var/lib/kubelet/a: null}}], answer: violated}
a file's content compares: {always: {file: /a, at_least: 2, at_most: 3}, before: &three {files: {/a: "3\n"}}, answer: held}
other content does not: {always: {file: /a, is: 4}, before: *three, answer: violated}
content in a block: {always: {file: /a, is: "é\nb\n"}, before: {files: {/a: "é\nb\n"}}, answer: held}
a missing file has no content: {eventually: {file: /a, is: ""}, answer: violated}
nothing is below a file: {never: {file: /a/b}, before: *three, answer: held}
a folder has no content to compare: {never: {file: /a, is: x}, before: {files: {/a/b: x}}, answer: unknown}
a file on another node: {nodes: 2, always: {file: /a, node: node2}, before: {node2: *three}, answer: held}
a file on a silent node: {nodes: 2, never: {file: /a, node: node2}, after: *silence, answer: unknown}
a mount point: {always: {mounted: /no/such/a b/}, before: {mounts: [/no/such/a b]}, answer: held}
what is below one is none: {never: {mounted: /no/such/a/b}, before: {mounts: [/no/such/a]}, answer: held}
nor is the source of one: {never: {mounted: /data}, before: {mounts: [/no/such/a]}, answer: held}

# Paths of pods
a file in a volume:
  always: {file: {pod: web, volume: data, path: a/b}, is: x}
  before: &with-data
    pod/web: &data {spec: {volumes: [{name: data, emptyDir: {}}]}}
    files: {"@web/volumes/kubernetes.io~empty-dir/data/a/b": x}
  answer: held
a deleted pod's folder stays: {eventually: {not: {file: {pod: web}}}, before: *with-data, after: [{pod/web: null}], answer: violated}
a deleted pod had no folder left: {eventually: {not: {file: {pod: web}}}, before: *web, after: [{pod/web: null}], answer: held}
a pod's folder while the API is down: {always: {file: {pod: web}}, before: *with-data, after: [{down: [api]}], answer: held}
a name means the pod that has it now: {eventually: {not: {file: {pod: web}}}, before: *with-data, after: [{pod/web: {id: heir}}], answer: held}
a misspelt pod has no folder to lack: {never: {file: {pod: wbe}}, before: *web, answer: unknown}
nor has a misspelt volume: {never: {mounted: {pod: web, volume: dtaa}}, before: *with-data, answer: unknown}
a pod on no node has no folder: {never: {file: {pod: web}}, before: {pod/web: {spec: {nodeName: null}}}, answer: held}
a pod's folder is on its node:
  nodes: 2
  always: {file: {pod: web}}
  before: {pod/web: {spec: {nodeName: node2}}, node2: {files: {"@web/etc-hosts": ""}}}
  answer: held
all pods need the file: {always: &in-each {file: {pod: {selector: app=web}}}, before: &only-a {pod/a: {}, pod/b: {}, files: {"@a/x": ""}}, answer: violated}
one that has it breaks a never: {never: *in-each, before: *only-a, answer: violated}
a claim leads to its volume, even once all are deleted:
  always: &claimed {mounted: {pod: web, volume: data}}
  before:
    pod/web: &claiming {spec: {volumes: [{name: data, persistentVolumeClaim: {claimName: c}}]}}
    persistentvolumeclaim/c: &bound {spec: {volumeName: pv-7}}
    persistentvolume/pv-7: {spec: {csi: {driver: d}}}
    mounts: ["@web/volumes/kubernetes.io~csi/pv-7/mount"]
  after: [{pod/web: null, persistentvolumeclaim/c: null, persistentvolume/pv-7: null}]
  answer: held
an ephemeral claim, of a folder on the node:
  always: {file: {pod: web, volume: data, path: a}}
  before:
    pod/web: {spec: {volumes: [{name: data, ephemeral: {}}]}}
    persistentvolumeclaim/web-data: *bound
    persistentvolume/pv-7: {spec: {hostPath: {path: /srv}}}
    files: {/srv/a: ""}
  answer: held
a claim that was never seen: {never: *claimed, before: {pod/web: *claiming}, answer: unknown}
a block device has no folder:
  never: *claimed
  before: {pod/web: *claiming, persistentvolumeclaim/c: *bound, persistentvolume/pv-7: {spec: {csi: {}, volumeMode: Block}}}
  answer: unknown

# Units
a unit stays active: {always: &active {unit: kubelet, state: active}, answer: held}
a unit fails: {always: *active, after: [{units: {kubelet: failed}}], answer: violated}
a misspelt unit is not inactive: {eventually: {unit: kublet, state: inactive}, answer: unknown}
a transient unit is, once it has gone:
  always: {not: {unit: job, state: failed}}
  before: {units: {job: active}}
  after: [{units: {job: null}}]
  answer: held
no start in the window: {always: &steady {unit: kubelet, restarts: 0}, before: {started: [a]}, answer: held}
a start in it: {always: *steady, after: [{started: [b]}], answer: violated}
a start that began before it: {always: *steady, before: {started: [a]}, after: [{started: [a]}], answer: held}
two lines about one start: {eventually: &looping {unit: kubelet, restarts: {at_least: 2}}, after: [{started: [a, a]}], answer: violated}
two starts within a second: {eventually: *looping, after: &two-starts [{started: [a, a, b]}], answer: held}
two are not one: {eventually: {unit: kubelet, restarts: 1}, after: *two-starts, answer: violated}
but they are two: {eventually: {unit: kubelet, restarts: 2}, after: *two-starts, answer: held}
a misspelt unit is not steady: {always: {unit: kublet, restarts: 0}, answer: unknown}
nor is one whose journal is silent: {always: *steady, after: [{down: [node]}], answer: unknown}

# Metrics
series add up:
  always: {metric: errors_total, is: 1503}
  before: &served
    metrics:
      kubelet: |
        # TYPE errors_total counter
        errors_total{op="stop",why="a \"b\" } 9"} 3
        errors_total{op="stop_all",why=""} 1.5e+03 1700000000000
        errors_total_more 7
        pods 0
        ratio NaN
  answer: held
labels choose among them: {always: {metric: errors_total, labels: {op: stop, why: 'a "b" } 9'}, is: 3}, before: *served, answer: held}
no series adds up to zero: {never: {metric: errors_total, labels: {op: pull}, at_least: 1}, before: *served, answer: held}
a series of zero is there: {always: {metric: pods}, before: *served, answer: held}
another is not: {eventually: {metric: errors_total, labels: {op: pull}}, before: *served, answer: violated}
a misspelt metric: {never: {metric: errors, at_least: 1}, before: *served, answer: unknown}
a misspelt label: {never: {metric: errors_total, labels: {p: stop}}, before: *served, answer: unknown}
what is no number has no size: {never: {metric: ratio, at_least: 1}, before: *served, answer: unknown}
a metric that comes later was zero before:
  always: {metric: late, at_most: 1}
  before: *served
  after: [{}, {metrics: {kubelet: "late 1\n"}}]
  answer: held
a kubelet that is down: {always: {metric: pods, is: 0}, before: *served, after: &no-kubelet [{down: [kubelet]}, {down: []}], answer: unknown}
is a gap: {always: {metric: pods, is: 0}, gaps: allow, before: *served, after: *no-kubelet, answer: held}
another source on another node:
  nodes: 2
  always: {metric: pods, of: cadvisor, node: node2, is: 2}
  before: {node/node2: {}, metrics: {cadvisor: "pods 1\n"}, node2: {metrics: {cadvisor: "pods 2\n"}}}
  answer: held
the runtime's metrics: {always: &of-runtime {metric: up, of: runtime}, before: {metrics: {runtime: "up 1\n"}}, answer: held}
a runtime that serves none: {never: *of-runtime, gaps: allow, answer: unknown}

# Containers' logs
a pod's line: {eventually: &says-hi {logs: ^hé$, pod: web}, before: *web, after: &greets [{printed: {web: [hé]}}], answer: held}
too few of them: {eventually: {logs: hé, pod: web, container: main, at_least: 2}, before: *web, after: *greets, answer: violated}
a pod's line from before the fault: {never: *says-hi, before: {pod/web: {}, printed: {web: [hé]}}, answer: held}
a line while the API is down: {never: *says-hi, before: *web, after: [{down: [api], printed: {web: [hé]}}], answer: violated}
a line of another pod:
  never: {logs: hé, pod: {selector: app=web}}
  before: {pod/web: {}, pod/db: {metadata: {labels: {app: db}}}}
  after: [{printed: {web: [], db: [hé]}}]
  answer: held
lines of several pods on several nodes:
  nodes: 2
  eventually: {logs: hé, pod: {selector: app=web}, at_least: 2}
  before: {pod/a: {}, pod/b: {spec: {nodeName: node2}}}
  after: [{printed: {a: [hé]}, node2: {printed: {b: [hé]}}}]
  answer: held
a line of another container: {never: {logs: hé, pod: web, container: side}, before: *duo, after: *greets, answer: held}
a container that the pod lacks has no log: {never: {logs: x, pod: web, container: mian}, before: *web, after: *greets, answer: unknown}
nor has a misspelt pod: {never: {logs: x, pod: wbe}, before: *web, answer: unknown}
a log that is not found is not empty: {never: *says-hi, before: *web, answer: unknown}
the log on a silent node:
  nodes: 2
  never: *says-hi
  before: {pod/web: {spec: {nodeName: node2}}, node2: {printed: {web: []}}}
  after: *lost
  answer: unknown

# Readiness
a ready pod: {always: {ready: web}, before: *web, answer: held}
an unready one: {always: {ready: web}, before: *web, after: [*unready], answer: violated}
a terminating one: {always: {ready: web}, before: {pod/web: {metadata: {deletionTimestamp: now}}}, answer: violated}
one that only reads ready: {eventually: {ready: web}, before: *web, after: *dies, answer: unknown}
all of a selection: {eventually: {ready: {selector: app=web}}, before: {pod/a: {}, <<: *unready}, answer: violated}
a ready node: {always: {ready: node/node1}, before: *node, answer: held}
a misspelt workload: {never: {ready: deployment/wbe}, before: *deployed, answer: unknown}
a deployment that is rolled out:
  eventually: &rolled-out {ready: deployment/web}
  before: &complete {pod/web: {}, deployment/web: {status: {replicas: 1, updatedReplicas: 1, availableReplicas: 1}}}
  answer: held
but whose pods are dead: {eventually: *rolled-out, before: *complete, after: *dies, answer: unknown}
or too few: {always: *rolled-out, before: *complete, after: [{deployment/web: {spec: {replicas: 2}}}], answer: violated}
or whose change is not seen yet: {always: *rolled-out, before: *complete, after: [{deployment/web: {metadata: {generation: 2}}}], answer: violated}
or not made yet: {always: *rolled-out, before: *complete, after: [{deployment/web: {status: {updatedReplicas: null}}}], answer: violated}
or that has an old pod: {always: *rolled-out, before: *complete, after: [{deployment/web: {status: {replicas: 2}}}], answer: violated}
or an unavailable one: {always: *rolled-out, before: *complete, after: [{deployment/web: {status: {availableReplicas: null}}}], answer: violated}
a stateful set that is not updated: {eventually: &set {ready: statefulset/web}, before: {pod/web: {}, statefulset/web: {}}, answer: violated}
nor meant to be:
  eventually: *set
  before: {pod/web: {}, statefulset/web: {spec: {updateStrategy: {rollingUpdate: {partition: 1}}}}}
  answer: held
a daemon set that lacks a pod:
  eventually: &daemons {ready: daemonset/web}
  before: {pod/web: {}, daemonset/web: {status: {desiredNumberScheduled: 2, numberReady: 1, numberAvailable: 1, updatedNumberScheduled: 2}}}
  answer: violated
one that has all, and updates on deletion:
  eventually: *daemons
  before:
    pod/web: {}
    daemonset/web: {spec: {updateStrategy: {type: OnDelete}}, status: {desiredNumberScheduled: 1, numberReady: 1, numberAvailable: 1}}
  answer: held
a replica set: {eventually: {ready: replicaset/web}, before: {pod/web: {}, replicaset/web: {status: {availableReplicas: 1}}}, answer: held}
a job that runs: {eventually: {ready: job/web}, before: {job/web: {}}, answer: violated}
a job that is complete: {eventually: {ready: job/web}, before: {job/web: {status: {conditions: [{type: Complete, status: "True"}]}}}, answer: held}
anything with the condition: {eventually: {ready: widget/w}, before: {widget/w: {status: {conditions: [{type: Ready, status: "True"}]}}}, answer: held}
anything without it: {never: {ready: widget/w}, before: {widget/w: {}}, answer: unknown}

# Requests
every request is answered: {always: &served {requests: shop, failed: 0}, before: &steady {sent: ..}, after: [{}, {}], answer: held}
one request fails: {always: *served, before: *steady, after: &one-fails [{sent: x.}, *steady, {}], answer: violated}
as many fail as may: {always: {requests: shop, failed: 1}, before: *steady, after: *one-fails, answer: held}
a failure just before the window does not count: {always: *served, before: {sent: ........x.}, after: [*steady, {}], answer: held}
nor one before the first answer: {always: *served, before: {sent: xx}, after: [{sent: x.}, *steady, {}], answer: held}
there is no such client: {always: *served, answer: unknown}
a client that has fallen silent: {always: *served, before: *steady, after: [{}, {sent: ""}, {}], answer: unknown}
a client that sent nothing: {always: *served, before: {sent: ""}, after: [{}, {}], answer: unknown}
a client that has died: {always: *served, before: *steady, after: &client-dies [{}, {down: [client]}, {}], answer: unknown}
which is no gap that could be allowed: {always: *served, gaps: allow, before: *steady, after: *client-dies, answer: unknown}
and no failure either: {eventually: {not: *served}, before: *steady, after: *client-dies, answer: unknown}
what failed before it died counts: {always: *served, before: *steady, after: [{sent: x.}, {down: [client]}], answer: violated}
a client that was held up: {always: *served, before: *steady, after: &held-up [{}, &mute {sent: ""}, {}, {}, {}, *steady, {}], answer: unknown}
where gaps are allowed: {always: *served, gaps: allow, before: *steady, after: *held-up, answer: held}
a failure is awaited: {eventually: {not: *served}, before: *steady, after: [{}, {sent: x.}, {}], answer: held}
a short outage: {always: &brief {requests: shop, outage: 2s}, before: *steady, after: [&out {sent: xx}, *steady, {}], answer: held}
two short outages are not one: {always: *brief, before: *steady, after: [*out, {sent: .x}, {sent: x.}, *steady, {}], answer: held}
a long outage: {always: *brief, before: *steady, after: [*out, {}, {}, *steady, {}], answer: violated}
one that never ends: {always: *brief, before: *steady, after: [*out, {}, {}, {}], answer: violated}
one that only the window cuts short: {always: {requests: shop, outage: 60s}, before: *steady, after: [*out, {}, {}], answer: unknown}
one that has only just begun is not yet short: {eventually: *brief, before: {sent: ..x}, after: [*out], answer: unknown}
one that ends soon after the window: {always: *brief, before: *steady, after: [{}, {sent: .x}], later: *steady, answer: held}
the time for which a client was held up is no outage:
  always: *brief
  before: *steady
  after: [{sent: .x}, *mute, {}, {}, {}, *steady, {}]
  answer: unknown
a wait for requests ends with an answer: {eventually: &lenient {requests: shop, failed: 50}, before: *steady, after: [*out, {}, *steady, {}], answer: held}
a wait for requests that gets none: {eventually: *lenient, before: *steady, after: [*out, {}, {}], answer: unknown}
an answer from before the wait began: {eventually: *lenient, before: *steady, after: [{sent: .x}, *out, {}], answer: unknown}
an answer after the wait has ended: {eventually: *lenient, before: *steady, after: [*out, {}, {}], later: *steady, answer: unknown}
no answer is not stable either: {eventually: *lenient, stable_for: 1s, before: *steady, after: [*out, {}, {}, {}], answer: unknown}
too many fail before any answer: {eventually: {requests: shop, failed: 3}, before: *steady, after: [*out, {}, {}], answer: violated}
a limit that is kept throughout needs no answer: {always: *lenient, before: *steady, after: [*out, {}, {}], answer: held}
failures of a client whose pod stays: {always: *served, from: web, before: &sender {pod/web: {}, sent: ..}, after: [{}, *out, {}], answer: violated}
its pod is being deleted:
  always: *served
  from: web
  before: *sender
  after: &torn-down [{}, &leaves {pod/web: {metadata: {deletionTimestamp: now}}}, *out, {}]
  answer: unknown
a teardown is not the failure that was awaited: {eventually: {not: *served}, from: web, before: *sender, after: *torn-down, answer: unknown}
a client on the node outlives any pod: {always: *served, before: *sender, after: *torn-down, answer: violated}
its pod has ended: {always: *served, from: web, before: *sender, after: [{}, {pod/web: {status: {phase: Failed}}}, *out, {}], answer: unknown}
its pod has a successor: {always: *served, from: web, before: *sender, after: [{}, {pod/web: {id: new}}, *out, {}], answer: unknown}
a later answer shows that its pod had a network: {always: *served, from: web, before: *sender, after: [{}, *leaves, *out, *steady, {}], answer: violated}
it failed before its pod began to go: {always: *served, from: web, before: *sender, after: [{}, *out, *leaves, {}], answer: violated}
it failed and its pod went between two looks:
  always: *served
  from: web
  before: *sender
  after: [{}, {sent: xxxx, pod/web: null}, {}]
  answer: violated
  script: unknown
its pod stays while the API is down: {always: *served, from: web, before: *sender, after: [{}, {down: [api]}, *out, {}], answer: violated}

# Traps
a trap strikes: {eventually: &struck {struck: kill}, before: &set-trap {trap: set}, after: &strikes [{}, {trap: struck}, {}], answer: held}
a trap that is never reached: {eventually: *struck, before: *set-trap, after: [{}, {}], answer: violated}
a trap that should not strike: {never: *struck, before: *set-trap, after: *strikes, answer: violated}
a trap that was never set: {never: *struck, answer: unknown}
# A status that is newer than the fault, or older
a pod that recovers and stays:
  eventually: *web-ready
  stable_for: 2s
  before: *unready
  after: [{}, &recovers {pod/web: {status: {conditions: [{type: Ready, status: "True"}]}}}, {}, {}, {}, {}]
  answer: held
one that recovers and dies unreported:
  eventually: *web-ready
  stable_for: 2s
  before: *unready
  after: [{}, *recovers, {running: []}, {}, {}, {}]
  answer: unknown
and is then found out:
  eventually: *web-ready
  stable_for: 2s
  before: *unready
  after: [{}, *recovers, {running: []}, {}, {}, *unready]
  answer: violated
what the API says of a dead pod is still said: {never: *web-ready, before: *web, after: *dies, answer: violated}

# Lines that fail with no ERR trap
a negated first line: {always: {shell: "! test -e /dev/null\ntrue"}, answer: unknown}
a first line that fails halfway: {always: {shell: "test -e /no/such/file && test -e /dev/null\ntrue"}, answer: unknown}
a guard that does not apply: {always: {shell: "test -e /no/such/file && exit 1\ntrue"}, answer: held}
a negated command that exits 1 and complains: {always: {shell: "! cat /no/such/file"}, answer: unknown}
its complaint does not excuse a breach: {never: {shell: "! cat /no/such/file"}, answer: violated}
