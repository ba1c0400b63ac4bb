"""The real Label Studio and doccano: installing them, running them on 127.0.0.1, and people who use them."""

import os
import secrets
import signal
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager, suppress

import httpx2

PACKAGES = {
    "ls": ("label-studio", ["label-studio==1.23.2"]),
    "doccano": ("doccano", ["doccano==1.8.4", "marshmallow<4", "numpy<2", "setuptools<80"]),
}
PASSWORD = "made-up-password-1"
QUIET = {
    "COLLECT_ANALYTICS": "false",
    "LATEST_VERSION_CHECK": "false",
    "SENTRY_DSN": "",
    "FRONTEND_SENTRY_DSN": "",
    "FEATURE_FLAGS_OFFLINE": "true",
}


def installed(tools, name):
    """The `bin` folder of the tool's own environment."""
    program, packages = PACKAGES[name]
    if not (tools / name / "bin" / program).exists():
        print(f"Installing {packages[0]} in {tools / name}")
        subprocess.run([sys.executable, "-m", "venv", tools / name], check=True)
        subprocess.run([tools / name / "bin/pip", "install", "-q", *packages], check=True, env=_environment())
    return tools / name / "bin"


def _environment(**more):
    return {k: v for k, v in os.environ.items() if k not in ("PYTHONPATH", "PIP_CONSTRAINT")} | QUIET | more


def _free_port():
    with socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        return listener.getsockname()[1]


@contextmanager
def _running(command, log, environment, answers_at=None):
    with log.open("ab") as output:
        process = subprocess.Popen(
            command, env=environment, stdout=output, stderr=output, start_new_session=True
        )
    try:
        end = time.monotonic() + 900
        while answers_at:
            with suppress(httpx2.TransportError):
                httpx2.get(answers_at, trust_env=False)
                break
            assert process.poll() is None and time.monotonic() < end, log.read_text()
            time.sleep(1)
        yield
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


@contextmanager
def label_studio(tools, folder):
    """Yields its address. The lead's account is made."""
    port = _free_port()
    command = [installed(tools, "ls") / "label-studio", "start", "--internal-host", "127.0.0.1"]
    command += ["--port", str(port), "--no-browser", "--username", "lead@example.org", "--password", PASSWORD]
    command += ["--user-token", secrets.token_hex(20), "--enable-legacy-api-token"]
    environment = _environment(LABEL_STUDIO_BASE_DATA_DIR=str(folder / "ls"))
    with _running(command, folder / "ls.log", environment, server := f"http://127.0.0.1:{port}"):
        yield server


@contextmanager
def doccano(tools, folder, names):
    """Yields its address. Its own `webserver` command would listen on every interface."""
    programs, home, port, log = (
        installed(tools, "doccano"),
        folder / "doccano",
        _free_port(),
        folder / "d.log",
    )
    (backend,) = programs.parent.glob("lib/*/site-packages/backend")
    environment = _environment(
        DOCCANO_HOME=str(home),
        STANDALONE="True",
        DJANGO_SETTINGS_MODULE="config.settings.production",
        DATABASE_URL=f"sqlite:///{home}/db.sqlite3",
        MEDIA_ROOT=str(home / "media"),
        SECRET_KEY=secrets.token_hex(20),
    )
    users = f"[User.objects.create_user(n, password={PASSWORD!r}, is_staff=n == 'lead') for n in {names!r}]"
    accounts = f"import django; django.setup(); from django.contrib.auth.models import User; {users}"
    for command in ([programs / "doccano", "init"], [programs / "python", "-c", accounts]):
        subprocess.run(command, env=environment, cwd=backend, check=True, capture_output=True)
    web = [programs / "gunicorn", "--bind", f"127.0.0.1:{port}", "--chdir", backend, "--timeout", "300"]
    with ExitStack() as stack:
        stack.enter_context(_running([programs / "doccano", "task", "--concurrency", "1"], log, environment))
        stack.enter_context(_running([*web, "config.wsgi"], log, environment, f"http://127.0.0.1:{port}"))
        yield f"http://127.0.0.1:{port}"


class Person:
    """Someone who is signed in. Calling them makes a request, and gives its JSON."""

    def __init__(self, server):
        self.http = httpx2.Client(base_url=server, timeout=300, trust_env=False)

    def __call__(self, method, path, body=None, **query):
        reply = self.http.request(method, path, json=body, params=query)
        assert reply.is_success, (path, reply.status_code, reply.text[:500])
        return reply.json() if reply.content else None

    @classmethod
    def of_label_studio(cls, server, name, page="signup"):
        person, path = cls(server), f"/user/{page}/"
        person.http.get(path)
        form = {"email": f"{name}@example.org", "password": PASSWORD, "how_find_us": "Other"}
        reply = person.http.post(path, data=form | {"csrfmiddlewaretoken": person.http.cookies["csrftoken"]})
        assert reply.is_redirect, reply.text[:500]
        return person

    @classmethod
    def of_doccano(cls, server, name):
        person = cls(server)
        person.token = person("POST", "/v1/auth/login/", {"username": name, "password": PASSWORD})["key"]
        person.http.cookies.clear()
        person.http.headers["Authorization"] = f"Token {person.token}"
        return person
