import pytest

from kubefault.faults import KillProcess, RestartService


@pytest.mark.lab(addons=["storage"])
def test_the_shop_outlives_its_runtime(lab):
    """No request fails and the database keeps its one writer, however the runtime goes."""
    lab.helm("chart", name="shop", values={"replicas": 1})
    lab.apply("deploy/")
    lab.wait({"all": [{"ready": "deployment/web"}, {"ready": "statefulset/db"}]})
    shop = lab.traffic("shop", http="http://web.default:8080/")

    lab.inject(RestartService(unit="runtime"))
    lab.inject(KillProcess(process="runtime"))

    lab.check("served", always=shop.requests(failed=0), seconds=20)
    lab.check("one-writer", always={"copies": "db-0", "is": 1}, seconds=1)
