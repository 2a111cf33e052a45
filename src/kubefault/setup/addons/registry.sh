# shellcheck shell=bash

start_registry() {
    install -m644 "$INPUTS/registry.yaml" /etc/docker/registry/config.yml
    systemctl restart docker-registry.service
    wait_until 60 curl -sf --noproxy '*' -o /dev/null http://127.0.0.1:5000/v2/
}

# publish_busybox TAG MEBIBYTES: the ballast is random, so that no node has that layer already.
publish_busybox() (
    cd "$(mktemp -d -p "$INPUTS")" || exit
    mkdir -p root/{bin,tmp}
    cp /bin/busybox root/bin/
    chroot root /bin/busybox --install -s /bin
    head -c "$2M" /dev/urandom >root/ballast
    tar -C root -cf layer.tar .
    read -r sum _ < <(sha256sum layer.tar)
    printf '{"architecture":"%s","os":"linux","config":{"Env":["PATH=/bin"],"Cmd":["sh"]},%s}' \
        "$(dpkg --print-architecture)" "\"rootfs\":{\"type\":\"layers\",\"diff_ids\":[\"sha256:$sum\"]}" >config.json
    printf '[{"Config":"config.json","RepoTags":["%s"],"Layers":["layer.tar"]}]' "$1" >manifest.json
    tar -cf image.tar manifest.json config.json layer.tar
    push_image image.tar
)

if ((NODE == 1)); then
    start_registry
    use_registry http://127.0.0.1:5000
    publish_busybox registry.lab/small:1 0
    for tag in 1 2; do publish_busybox "registry.lab/large:$tag" 8; done
    push_held_image docker.io/library/busybox:{stable,latest}
else
    systemctl disable --quiet --now docker-registry.service
    use_registry "http://${NODE1_NAME:-node1}:5000"
fi
# `images` reads this.
install -Dm644 /dev/null /etc/kubefault/has-registry
