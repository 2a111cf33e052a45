# shellcheck shell=bash

scrape() {
    curl --silent --show-error --fail --noproxy '*' --globoff --max-time 25 "$@"
}

# With the administrator's credentials. A kubelet signs its own certificate, so nothing vouches for it.
of_the_kubelet() {
    local config certificate host=${ADDRESS:-127.0.0.1} path=/metrics/$OF
    [[ $host != *:* ]] || host=[$host]
    local url=https://$host:10250${path%/kubelet}
    config=$(<"${KUBECONFIG:-/root/.kube/config}")
    if [[ $config =~ client-certificate-data:\ *([[:alnum:]+/=]+) ]] && certificate=${BASH_REMATCH[1]} &&
        [[ $config =~ client-key-data:\ *([[:alnum:]+/=]+) ]]; then
        scrape --insecure --cert <(base64 -d <<<"$certificate") --key <(base64 -d <<<"${BASH_REMATCH[1]}") "$url"
    elif [[ $config =~ token:\ *[\"\']?([[:alnum:]+/=._-]+) ]]; then
        scrape --insecure --header @<(echo "Authorization: Bearer ${BASH_REMATCH[1]}") "$url"
    else
        echo "the kubeconfig has neither a client certificate nor a token" >&2
        return 100
    fi
}

of_the_runtime() {
    local line table='' address=''
    while read -r line || [[ -n $line ]]; do
        if [[ $line == \[* ]]; then
            table=${line//[][\"\' ]/} table=${table%%#*}.
        elif [[ $table$line =~ ^metrics\.address\ *=\ *[\"\']([^\"\']+) ]]; then
            address=${BASH_REMATCH[1]}
        fi
    done <"$RUNTIME_CONFIG"
    if [[ -z $address ]]; then
        echo 'the runtime serves no metrics; give the lab containerd_config: {metrics: {address: "127.0.0.1:1338"}}' >&2
        return 100
    fi
    [[ $address != :* ]] || address=127.0.0.1$address
    scrape "http://$address/v1/metrics"
}

# Prints how many series have the name, how many match, their sum, and a label that none has.
add_up() {
    awk '
        BEGIN { name = ENVIRON["METRIC"]; count = split(ENVIRON["LABELS"], wanted, "\n") }
        index($0, name "{") == 1 || index($0, name " ") == 1 {
            named++
            rest = substr($0, length(name) + 1); labels = ""; fits = 1
            if (match(rest, /^[{].*[}]/)) { labels = "," substr(rest, 2, RLENGTH - 2) ","; rest = substr(rest, RLENGTH + 1) }
            for (i = 1; i <= count; i++) {
                if (index(labels, "," substr(wanted[i], 1, index(wanted[i], "=") + 1))) known[i] = 1
                if (!index(labels, "," wanted[i] ",")) fits = 0
            }
            if (!fits) next
            split(rest, words, " "); matching++
            if (words[1] ~ /NaN|Inf/) odd = words[1]; else sum += words[1]
        }
        END {
            for (i = 1; i <= count; i++) if (!(i in known)) stray = substr(wanted[i], 1, index(wanted[i], "=") - 1)
            printf "%d %d %s %s\n", named, matching, odd ? odd : sprintf("%.15g", sum), stray
        }'
}

set -o pipefail
summary=$(if [[ $OF == runtime ]]; then of_the_runtime; else of_the_kubelet; fi | add_up)
case $? in
0) ;;
100) exit 4 ;;
*) source_is_down "the metrics cannot be fetched" ;;
esac
read -r named matching sum stray <<<"$summary"
if ((named == 0)); then
    doubt "no metric of that name has been served"
elif [[ -n $stray ]]; then
    doubt "none of its series has had the label $stray"
fi
[[ $matching != 0 || -n $COMPARES ]] || exit 1
echo "$sum"
