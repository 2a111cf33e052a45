# Steps that the tests share: the web server, and a client that keeps asking it.
- helm: {chart: chart, name: shop}
- wait: {ready: deployment/web}
- traffic: {name: shop, http: "http://web.default:8080/"}
