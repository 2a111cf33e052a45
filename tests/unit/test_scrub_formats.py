"""Passwords that no Secret holds, in the forms that people's own files and commands give them."""

import json

import pytest

from kubefault.report.export.scrub import Scrubber

ONE = "redacted00000001"
FORMS = {
    "netrc": [
        "machine git.example login bob password %",
        "machine git\n  login bob\n  password %\nmachine other\n",
        "machine git password % login bob",
        "default login bob password %\r\n",
        r"printf 'machine git\nlogin bob\npassword %\n' >.netrc",
        'echo "machine git.example password %" >>.netrc',
    ],
    "xml": [
        "<server><username>bob</username><password>%</password></server>",
        '<wsse:Password Type="text">\n  %\n</wsse:Password>',
        "<apiKey><![CDATA[%]]></apiKey>",
        '<property name="db.password" value="%"/>',
        "<add value='%' key='ApiToken'/>",
        '<entry key="password">%</entry>',
        "<name>fs.secret.key</name>\n<value>%</value>",
        '<user name="bob" password="%"/>',
    ],
    "directive": [
        "port 6379\nrequirepass %\nsave 60 1",
        '  masterauth "%"\r\n',
        "echo requirepass % >>redis.conf",
        r"printf 'port 1\nrequirepass %\n'",
        "redis-cli config set requirepass %; true",
        "redis-server --requirepass % --port 1",
        "CREATE USER bob IDENTIFIED BY '%';",
        "alter role bob with password '%'",
    ],
    "input": [
        "echo % | docker login -u bob --password-stdin reg",
        "echo -n '%' |\n  helm registry login reg \\\n  --password-stdin",
        'printf "%" | gh auth login --with-token',
        r"printf '%\n' | sudo -S true",
        "echo 'bob:%' | chpasswd",
        "echo % | passwd bob --stdin",
        "cd /; podman login --password-stdin reg <<< '%'",
    ],
    "name": [
        "GITHUB_PAT=% make",
        "- name: AZURE_DEVOPS_PAT\n  value: %\n",
        "githubPat: %",
        "tool --gitlab-pat %",
        "WIFI_PSK=% PASSCODE=%",
    ],
}


def scrubbed(data):
    return Scrubber([data]).data(data)


@pytest.mark.parametrize("value", ["abc", "Made!up7pw"])
@pytest.mark.parametrize("form", [form for forms in FORMS.values() for form in forms])
def test_a_password_is_replaced_and_its_format_stays(form, value):
    assert scrubbed(form.replace("%", value)) == form.replace("%", ONE)


@pytest.mark.parametrize(
    ("form", "written", "value"),
    [
        ("machine a login b password {}", "made;up&7", "made;up&7"),
        ("<password>{}</password>", "made&amp;up&#55;", "made&up7"),
        ("https://a/b?sv=2024&sig={}&sp=r", "made%2Bup7Qx%3D", "made+up7Qx="),
        ("https://a/b?key={}", "madeUp7Qx", "madeUp7Qx"),
        (r"https://a/b?c=d\u0026X-Amz-Signature={}", "0a1b2c3d4e", "0a1b2c3d4e"),
        ("printf '%s' {} | docker login --password-stdin", "madeUp7Qx", "madeUp7Qx"),
        ("cloned with {}.", "ghp_" + "madeUp7Qx" * 4, "ghp_" + "madeUp7Qx" * 4),
        ("db: {{user: bob, password: {}}}", "73914628", "73914628"),
        ("login user=bob token={} ok=1", "73914628", "73914628"),
        ("http://bob:{}@proxy:3128", "2024/summer", "2024/summer"),
        ("http://bob.b:{}@proxy:3128", "12/summer", "12/summer"),
        ("https://bob:{}@git.example/repo", "8080,summer", "8080,summer"),
        ("postgres://bob:{}@db/app", "5432/summer", "5432/summer"),
        ("redis://:{}@cache", "6379/a/b", "6379/a/b"),
    ],
)
def test_it_is_then_known_where_a_log_has_it_alone(form, written, value):
    assert scrubbed([form.format(written), f"got {value}"]) == [form.format(ONE), f"got {ONE}"]


@pytest.mark.parametrize("number", [739, 73914628])
def test_a_number_becomes_text_and_json_still_parses(number):
    def forms(password):
        data = {"password": password, "port": 5432}
        return [data, json.dumps(data), json.dumps(json.dumps(data, indent=1))]

    assert scrubbed(forms(number)) == forms(ONE)


@pytest.mark.parametrize(
    "harmless",
    [
        "the default password is weak; this machine needs password rotation",
        "machine a login bob password $PW",
        "<password>${env.PW}</password><token>true</token><key>colour1</key><password/>",
        'usage: login <password> or <token>; <property name="port" value="5432"/>',
        "requirepass is not set\nwarning: no requirepass given\nrequirepass $PW\nrequirepass ''",
        "wrong PASSWORD 'policy'",
        "h?key=colour&sig=TERM h?sig=9 h?sig=SIGUSR1 h?key=$KEY1x2 h?key=/pods/web7d4b9c",
        'echo "$PW" | docker login --password-stdin; echo hello | grep login; echo y | apt install',
        "echo ready || docker login --password-stdin; echo done | tee log; cat <<< words",
        "COMPAT=legacy1 GREP_PAT=Started1 PAT=Killing1 filePat: report1 XPATH=node1a",
        "failed to fetch token: 401 Unauthorized; took pass: 2, maxToken=4096 left",
        "http://web:8080/users/bob@example.com http://web:8080/logo@2x.png",
        "http://reg:4873/pkg@1.2.3 postgres://db:5432/app?user=bob@corp.example",
        "http://localhost:8080/bob@example.com https://web:8443/a@b",
        "tolerations:\n- key: node7role\nsecretKeyRef: {name: db, key: password}\nport: 6379",
        {
            "values": {
                "secrets": {"name": "db7login", "create": "true"},
                "image": {"value": "app7x1"},
            }
        },
        [
            {"to": "/etc/app/mode", "content": "fast7er"},
            {"to": "/etc/passwd", "content": "a:x:0:0"},
        ],
        {"key": "app7name", "containerPort": 8080, "pass": 2, "tokensPerPass": 4096, "auth": True},
    ],
)
def test_what_only_looks_like_one_stays(harmless):
    assert scrubbed(harmless) == harmless
