# shellcheck shell=bash
printf '%s\n' loop dm_mod >/etc/modules-load.d/lab-storage.conf
modprobe -a loop dm_mod
start_program storage "$KUBELET_ROOT"
if ((NODE == 1)); then
    start_unit lab-api "$(command -v kubectl)" --kubeconfig "${KUBECONFIG:-/root/.kube/config}" proxy --unix-socket /run/lab-api.sock
    start_program provisioner /run/lab-api.sock
    any_kubectl apply -f "$INPUTS/storage.yaml"
fi
wait_until 180 has_logged lab-storage 'answer: registered'
