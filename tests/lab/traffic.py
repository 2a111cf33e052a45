def server_that_answers(lab, on, to):
    """A pod on one node, once a pod on another has had its page."""
    serve = "hostname >/data/index.html; exec httpd -f -p 80 -h /data"
    server = lab.pod("server", node=on, run=serve)
    address = lab.kubectl("get pod server -o jsonpath={.status.podIP}")
    ask = f"wget -qO- http://{address} | grep -qx server && touch /data/ok; exec sleep 9999"
    probe = {"exec": {"command": ["test", "-e", "/data/ok"]}, "timeoutSeconds": 10}
    lab.pod("client", node=to, run=ask, container={"readinessProbe": probe})
    return server
