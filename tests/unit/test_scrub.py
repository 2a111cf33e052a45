"""Which values are secret, and what takes their place."""

import base64
import json
import random
import shlex
import time
from urllib.parse import quote, quote_plus

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from kubefault.host.bundled import SCENARIOS
from kubefault.judge.masking import LAST_APPLIED, masked
from kubefault.report.export.scenario_file import contents_of, scrubbed_scenario
from kubefault.report.export.scrub import Scrubber
from kubefault.scenario.needed_files import missing_files_note
from kubefault.scenario.yaml_source import YamlSource

ONE, TWO = "redacted00000001", "redacted00000002"
KEY_LINES = ["MHcCAQEEIBx7Zq0v" * 4, "AwEHoUQDQgAE9k3w" * 4, "T1x9Qw=="]
KEY = "\n".join(["-----BEGIN EC " + "PRIVATE KEY-----", *KEY_LINES, "-----END EC PRIVATE KEY-----"])


def b64(text):
    return base64.b64encode(text.encode() if isinstance(text, str) else text).decode()


def secret(**values):
    return {"kind": "Secret", "stringData": values}


def scrubbed(data):
    return Scrubber([data]).data(data)


@pytest.mark.parametrize(
    ("form", "value"),
    [
        ("@", KEY),
        ("-----BEGIN " + "PRIVATE KEY-----\n@", "hunter2"),
        ("client-key-data: @", "LS0tLS1CRUdJTihunter2=="),
        ("Authorization: Bearer @", "hunter2hunter2"),
        ("Authorization: Basic @", "hunter2hunter2"),
        ("got @ back", "eyJhbGciOiJ9.hunter2hunter2.c2ln"),
        ("kubeadm join --token abcdef.@ x", "0123456789abcdef"),
        ("joined with k3x9ab.@", "hunter2hunter2zz"),
        (r"{\"token\":\"@\"}", "hunter"),
        ("password: @", "p@ss!hunter2"),
        ("a:\n  password: @\nb: c", "hunter"),
        ("--docker-password @ --certificate-key @", "hunter2"),
        ("AWS_SECRET_ACCESS_KEY=@", "/Ab/hunter2"),
        ("export DB_PASS='@'; login '@'", "open $(sesame)"),
        ('docker run -e "SECRET_KEY_BASE=@" x', "open sesame"),
        ("curl -s -u bob:@ host", "hunter2"),
        ("- name: DB_PASSWORD\n  value: @ # mine\n", "open sesame"),
        ("- value: @\n  name: DB_PASSWORD\n", "abc"),
        ("env: [{name: API_KEY, value: @}]", "abc"),
        ('{"name":"CLIENT_SECRET","value":"@"}', "open sesame"),
        ("EnvVar{Name:DB_PASSWORD,Value:@,ValueFrom:nil,}", "a,b c"),
        ("kubectl create secret generic s --from-literal=a=@; true", "true"),
        ("kubectl create secret generic s --from-literal 'a=@'", "open sesame"),
        ("""kubectl patch secret s -p '{"stringData":{"a":"@"}}'""", "a}c"),
        ("echo 'kind: Secret\nstringData:\n  a: @' | kubectl apply -f -", "abc"),
        (r"printf 'kind: Secret\nstringData:\n  a: @\n' | kubectl apply -f -", "hunter2"),
        ("cat <<E\nkind: Secret\ndata:\n  a: $(echo -n @ | base64)\nE", "hunter2"),
        ("x=@\ncat <<E\nkind: Secret\nstringData:\n  a: $x\nE", "hunter2"),
        ("stringData:\n  a: |\n    @\nkind: Secret", "one\n    two"),
        ("DBPASS=@ PGPASS=@ REDIS_CREDS=@ dbPass=@", "hunter"),
        ("- name: DB_PASSWORD\n  value: @\n", "pa$$WORD"),
        ("- name: DB_PASSWORD # mine\n  # old\n  value: @\n", "abc"),
        ("- name: DB_PASSWORD\n  value: |\n    @\n- name: A\n", "one\n    two"),
        ("- value: >-\n    @\n  name: DB_PASSWORD\n", "abc"),
        ("curl 'https://h/x?token=@&a=b'", "abcdefghijkl"),
        ("curl -H 'X-API-Key: @' x", "abcdefghijkl"),
        ("curl -H 'Authorization: token @' x", "abcdefghijkl"),
        ("curl -H 'Authorization: @' x", "hunter2x"),
        ("- name: Authorization\n  value: token @\n", "abcdefghijkl"),
        ("curl -su bob:@ x", "abc"),
        ("curl -ubob:@ x", "abc"),
        ("curl 'h?a&b' -U $USER:@ x", "abc"),
        ("curl -s \\\n  -u 'bob:@' \\\n  x", "open sesame"),
        ("ctr image pull --user bob:@ reg/x", "abc"),
        ("crictl pull --creds bob:@ x", "abc"),
        ("docker login -u bob -p @ reg", "abc"),
        ("mysql -uroot -p@ db", "abc"),
        ("app --password \\\n  @", "abc"),
        ("args:\n- --password\n- @\n", "abc"),
        ("args: [--password, @]", "abc"),
        ('command: ["curl", "-u", "bob:@"]', "abc"),
        ("password   = @\nuser       = bob", "abc"),
        ("a:\n  password: |\n    @\n  b: c", "open sesame"),
        ('login "${PASSWORD:-@}"; : ${TOKEN:=@}; API_KEY=${1:-@}', "abc"),
    ],
)
def test_a_credential_is_replaced_and_the_text_around_it_stays(form, value):
    assert scrubbed(form.replace("@", value)) == form.replace("@", ONE)


@pytest.mark.parametrize(
    "password", ["pw", "a/p@ss1", "p%40ss:w0rd", "12/ab?c#d", "it's", "x$ABc", "2024#x"]
)
def test_a_url_stays_a_url(password):
    urls = "http://bob:{0}@proxy:3128/@scope,redis://:{0}@cache"
    assert scrubbed(urls.format(password)) == urls.format(ONE)


@pytest.mark.parametrize("form", ["bob:{}@proxy", "A=bob:{}@cache:3128", "bob:{}@tcp(db:3306)/x"])
def test_a_login_needs_no_scheme(form):
    assert scrubbed(form.format("sesame")) == form.format(ONE)


@pytest.mark.parametrize(
    ("form", "value"),
    [
        ({"args": ["--password", "@"]}, "abc"),
        ({"args": ["--token", "@", "--password", "$(PW)"]}, "it's open"),
        ({"command": ["curl", "-u", "bob:@", "x"]}, "hunter2"),
        ({"command": ["curl"], "args": ["-u", "bob:@", "http://x"]}, "abc"),
        ({"command": ["sh", "-c", "export DB_PASS='@'; f --token $TOKEN"]}, "abc"),
        ({"name": "DB_PASSWORD", "value": "@"}, "pa$$WORD"),
        ({"name": "dbPass", "value": "@"}, "x7$ABc"),
        ({"name": "PGPASS", "value": "@"}, "$Zq7hunterX9"),
        ({"headers": {"Authorization": "token @"}}, "abcdefghijkl"),
    ],
)
def test_a_credential_in_a_manifest_is_replaced(form, value):
    def filled(text):
        return json.loads(json.dumps(form).replace("@", text))

    assert scrubbed(filled(value)) == filled(ONE)


def test_a_probes_password_is_replaced_inside_its_header():
    def probe(password):
        header = {"name": "Authorization", "value": f"Basic {b64(f'bob:{password}')}"}
        return [{"httpHeaders": [header]}, f"got {password}"]

    assert scrubbed(probe("hunter2hunter2")) == probe(ONE)


def test_a_doubled_dollar_is_also_found_as_the_container_sees_it():
    scrub = Scrubber([{"name": "DB_PASSWORD", "value": "pa$$WORD"}])
    assert scrub.text("got pa$WORD") == f"got {ONE}"


@pytest.mark.parametrize(
    "harmless",
    [
        "failed to fetch token: serviceaccounts .* is forbidden",
        'failed to fetch token: serviceaccounts "default" is forbidden',
        "token=/run/token; f --token $TOKEN; password: false; TOKEN=$(cat x)",
        r"password=\w+ token=.* token=expired invalid bearer token, Bearer authentication",
        'secret="default/db-login1" TOKEN_TTL=3600s PASSWORD_FILE=pw.txt',
        "writer.17f3a2b4c5d6e7f8 https://host:6443/a@b docker://reg:5000/a@sha256:12",
        "kubectl create configmap c --from-literal=mode=fastest1",
        "kind: Secret\n---\nkind: ConfigMap\ndata:\n  a: visible1",
        "- kind: Secret\n- kind: ConfigMap\n  data:\n    a: visible1",
        {"maxToken": 1234567, "automountServiceAccountToken": "false", "secretName": "login1"},
        [{"name": "USE_TOKEN", "value": "true"}, {"name": "PASSWORD", "value": "$(OTHER)"}],
        "BYPASS=cache1 compass: north1 --bypass everything SSH_ASKPASS=helper",
        "image: app:v1a2b3c4@sha256:12 mailto:bob1980@example.org Unit:getty@tty1.service",
        "chown -u bob:staff x; curl x | sort -u a:b; ctr run --user bob:staff x; mkdir -p login",
        'curl -u bob:$PW -d "$(date -u +%H:%M)" -H "Authorization: token $TOKEN" h?token=$TOKEN',
        "N=1; curl http://bob:$PW@a http://bob:${P}@a http://bob:x$TOKEN@a bob:$PW@proxy:1",
        "NN=1; curl http://bob:x$NN@a; docker login -p $PW; mysql -p db; mysql --port 1",
        'echo ${TOKEN:-} ${TOKEN:-$OTHER} ${TOKEN:?needed} ${TOKEN:0:4}; [ "$password" == x ]',
        "authorization: token expired\nuse --token, or log in\npassword: |\nuser: bob",
        "args:\n- --password\n- '$(PW)'\n- name: PASSWORD\n  value: |\n    $PW\n",
        {"args": ["--password", "$(PW)", "--token=$(T)", "--token", "$TOKEN", "-u", "a:b"]},
        {"command": ["sh", "-c", "TOKEN='' f --password $$PW --token \"$(cat x)\""]},
        [{"name": "TOKEN", "value": v} for v in ("$TOKEN", "a$(B)", "${A}")],
        {"name": "Authorization", "value": "Bearer $(TOKEN)"},
        {"args": ["--skip-auth", "serve"]},
        [{"shell": "DB_CREDS=db-login"}, {"metadata": {"name": "db-login"}}],
        [{"shell": "SECRET=db-login"}, {"metadata": {"name": "db-login"}}],
    ],
)
def test_what_is_no_secret_stays(harmless):
    assert scrubbed(harmless) == harmless


SPELLINGS = {
    "plain": str,
    "json": json.dumps,
    "json twice": lambda text: json.dumps(json.dumps(text, ensure_ascii=False)),
    "go": lambda text: json.dumps(text).replace("<", r"\u003c").replace("&", r"\u0026"),
    "yaml": lambda text: yaml.safe_dump(text, default_style='"', width=10**6),
    "yaml single": lambda text: "'{}'".format(text.replace("'", "''")),
    "shell": lambda text: shlex.quote(f" {text} "),
    "shell in json": lambda text: json.dumps(shlex.quote(f" {text} ")),
    "url": lambda text: quote(text, safe=""),
    "form": quote_plus,
    "hex": lambda text: text if text == ONE else text.encode().hex(),
    "base64": b64,
    "base64 at 1": lambda text: b64(f"u{text}!"),
    "base64 at 2": lambda text: b64(f"u:{text}\n"),
    "base64 twice": lambda text: b64(json.dumps({"a": b64(f"bob:{text}")})),
}


@settings(derandomize=True, max_examples=40, deadline=None, database=None)
@given(st.text("aZ7 '\"\\/@%&<+.é😀", max_size=5), st.text("aZ7 '\"\\/@$\n\t:é", max_size=5))
def test_every_spelling_becomes_that_of_the_placeholder(before, within):
    value = f"{before}x9Q{within}k2W{before[::-1][:1]}".strip()
    scrub = Scrubber([secret(a=value)])
    for name, spell in SPELLINGS.items():
        assert scrub.text(f"saw {spell(value)} here") == f"saw {spell(ONE)} here", name


def test_wrapped_base64_stays_valid():
    value = "Zq0v9k3w" * 12
    wrapped = base64.encodebytes(f"{'x ' * 20}{value}".encode()).decode()
    new = Scrubber([secret(a=value)]).text(f"base64 -d <<EOF\n{wrapped}EOF")
    assert new == f"base64 -d <<EOF\n{b64('x ' * 20 + ONE)}\nEOF"


def test_a_value_that_a_message_cut_short_is_replaced():
    value = "Zq0v9k3wT1x9QwEHoUQDQgAE"
    assert Scrubber([secret(a=value)]).text(f"saw {value[:18]} ...") == f"saw {ONE} ..."


def test_equal_values_stay_equal_and_others_differ():
    def steps(first, second):
        return [
            {"apply": [{"kind": "Secret", "data": {"a": b64(f"{first}\n"), "b": b64(second)}}]},
            {"kubectl": ["create", "secret", "generic", "s", f"--from-literal=c={second}"]},
            {"shell": f"login {shlex.quote(f'-p {first}')}"},
        ]

    assert scrubbed(steps("it's me2", "open sesame")) == steps(ONE, TWO)


def test_a_common_value_is_replaced_only_inside_its_secret():
    script = (
        "kubectl apply -f - <<EOF\nkind: Secret\nmetadata:\n  namespace: kube-system\n"
        "stringData:\n  namespace: {}\ndata:\n  on: {}\n"
        "---\nkind: ConfigMap\ndata:\n  on: true\nEOF"
    )
    assert scrubbed(script.format("kube-system", b64("true"))) == script.format(ONE, b64(TWO))
    others = {"ready": "true", "shell": "kill 1234; echo standby"}
    assert scrubbed([secret(a="true", b=1234), others]) == [secret(a=ONE, b=TWO), others]


def test_the_lines_of_a_value_are_replaced_in_a_log_but_not_where_a_step_needs_them():
    steps = [secret(a="apiVersion: v1\ncorrect horse battery\n"), {"shell": "echo apiVersion: v1"}]
    scrub = Scrubber(steps)
    assert scrub.data(steps) == [secret(a=f"{ONE}\n"), steps[1]]
    assert scrub.text("10:00 F correct horse battery\n") == f"10:00 F {ONE}\n"


def test_a_private_key_is_replaced_between_the_stamps_of_a_log():
    log = "".join(f"10:00 F {line}\n" for line in KEY.splitlines())
    assert [line[8:16] for line in scrubbed(log).splitlines()[1:-1]] == ["redacted"] * 3


def test_a_pull_secret_stays_json_and_its_password_is_known():
    config = json.dumps({"auths": {"r": {"password": "hunter2x"}}})
    steps = [{"kind": "Secret", "data": {".dockerconfigjson": b64(config)}}, "login hunter2x"]
    assert scrubbed(steps) == [
        {"kind": "Secret", "data": {".dockerconfigjson": b64("{}")}},
        f"login {TWO}",
    ]


def test_a_binary_value_is_replaced():
    content = b64(random.Random(1).randbytes(30))
    steps = [{"kind": "Secret", "data": {"a": content}}, f"echo {content}"]
    assert scrubbed(steps) == [{"kind": "Secret", "data": {"a": b64(ONE)}}, f"echo {b64(ONE)}"]


def test_a_scenario_loses_the_secrets_of_every_variant_and_its_comments():
    source = (
        "variants:\n  a: {{with: {{x: {}}}}}\n  b: {{with: {{x: '{}'}}}}\n"
        "steps:\n- apply:\n    kind: Secret\n    stringData:\n      k: <<x>>\n"
    )
    mine = "# It is hunter and a two.\n" + source.format("hunter2", "it''s me2")
    assert scrubbed_scenario(mine, Scrubber(list(contents_of(mine)))) == source.format(ONE, TWO)


@pytest.mark.parametrize(
    "source",
    [
        "steps:\n- apply: {kind: Secret, stringData: {k: <<x>>}}\t# hunter and a two\n"
        "variants: {a: {with: {x: hunter2, wait: no, mode: 0755, text: 'no'}}}\n",
        "a: &same 1\nb: &same 2\nc: *same\nsteps:\n- shell: |\n    PASSWORD=<<x>>\n    login\n"
        "variants: {a: {with: {x: hunter2}}}\n",
        json.dumps({"kind": "Secret", "stringData": {"k": "hunter2"}, "n": [1, None]}, indent="\t"),
    ],
    ids=["tab", "anchor-twice", "json-with-tabs"],
)
def test_a_scenario_is_scrubbed_however_it_was_saved(source):
    new = scrubbed_scenario(source, Scrubber(list(contents_of(source))))
    assert "hunter" not in new
    assert (
        YamlSource(new, "-").documents == YamlSource(source.replace("hunter2", ONE), "-").documents
    )


@pytest.mark.parametrize(
    ("use", "value", "new"),
    [
        ("steps: [{apply: {kind: Secret, stringData: {k: <<x>>}}}]", "s3cr", ONE),
        ("steps: [{apply: {kind: Secret, data: {k: <<x>>}}}]", b64("s3cr"), b64(ONE)),
        ("steps: [{kubectl: create secret generic s --from-literal=k=<<x>>}]", "letmein", ONE),
        ("lab: {containerd_config: {password: <<x>>}}", "hunter2", ONE),
    ],
)
def test_a_variant_loses_a_value_that_is_secret_where_it_is_filled_in(use, value, new):
    source = use + "\nvariants: {a: {with: {x: @, unused: plain}}}\n"
    mine = source.replace("@", value)
    assert scrubbed_scenario(mine, Scrubber(list(contents_of(mine)))) == source.replace("@", new)


def test_the_bundled_scenarios_are_exported_as_they_are():
    sources = [file.read_text() for file in SCENARIOS.rglob("*.yaml")]
    assert sources
    for source in sources:
        assert scrubbed_scenario(
            source, Scrubber(list(contents_of(source)))
        ) == source + missing_files_note(source)


def test_a_scenario_loses_a_value_that_its_text_breaks_up():
    source = 'n: 1\nenv: [{name: PASSWORD, value: "hun\\\n  \\x74er2"}]\n'
    new = scrubbed_scenario(source, Scrubber(list(contents_of(source))))
    assert yaml.safe_load(new) == {"n": 1, "env": [{"name": "PASSWORD", "value": ONE}]}


def test_a_history_gets_a_secret_without_its_values():
    def item(value):
        metadata = {"name": "s", "annotations": {LAST_APPLIED: value, "a": "b"}}
        return {"kind": "Secret", "metadata": metadata, "data": {"k": value}}

    seen = item("aHVudGVyMg==")
    assert masked(seen) == item("REDACTED")
    assert seen == item("aHVudGVyMg==")
    assert masked(seen | {"kind": "ConfigMap"}) == seen | {"kind": "ConfigMap"}


def test_many_values_cost_little_more_than_one(stored_run):
    chance = random.Random(1)
    values = [b64(chance.randbytes(15)) for _ in range(200)]
    log = "".join(file.read_text() for file in stored_run.rglob("journal.log"))

    def seconds(count):
        began = time.process_time()
        text = "\n".join([log, *values[:count]])
        scrub = Scrubber([secret(a=value) for value in values[:count]], logs=[text])
        assert scrub.text(text) == "\n".join([log, *(f"redacted{n + 1:08}" for n in range(count))])
        return time.process_time() - began

    assert seconds(200) < 10 * seconds(1)
