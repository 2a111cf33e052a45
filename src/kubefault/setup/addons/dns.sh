# shellcheck shell=bash

ensure_services() {
    local kubeconfig
    ! pgrep -x 'kube-proxy|kubelite' >/dev/null || return 0
    kubeconfig=$(tr '\0' '\n' <"/proc/$(pgrep -xo kubelet)/cmdline" | grep '^--kubeconfig=')
    ensure_binaries kube-proxy
    # On a snap, that path has the number of a revision, which a refresh may remove.
    install -Dm600 "${kubeconfig#*=}" "$PROGRAMS/kube-proxy.conf"
    start_unit kube-proxy "$PAYLOAD/bin/kube-proxy" "--kubeconfig=$PROGRAMS/kube-proxy.conf" --cluster-cidr=10.244.0.0/16
}

start_coredns() {
    local forward='forward . /etc/resolv.conf' api
    ! is_offline || forward=''
    api=$(any_kubectl get service kubernetes -o 'jsonpath={.spec.clusterIP}')
    sed "s|@FORWARD@|$forward|; s|@NODE@|$HOSTNAME|; s|@ADDRESS@|${api%.*}.10|" "$INPUTS/dns.yaml" |
        any_kubectl apply -f -
}

[[ ! -e $INPUTS/coredns.tar ]] || import_image "$INPUTS/coredns.tar"
ensure_services
if ((NODE == 1)) && [[ -z $(any_kubectl -n kube-system get service kube-dns --ignore-not-found) ]]; then
    start_coredns
fi
