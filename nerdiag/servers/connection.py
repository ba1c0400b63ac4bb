"""Requests to one server and to no other: retries, and each failure in words."""

import ipaddress
import ssl
import time
from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING, Any, Self, TypeVar
from urllib.parse import urljoin, urlsplit

from nerdiag import __version__
from nerdiag.core.errors import ServerError, import_extra
from nerdiag.core.progress import Progress, silent

if TYPE_CHECKING:
    from httpx2 import Response

T = TypeVar("T")

PAUSES = (0.5, 1.0, 2.0, 4.0)
"""The seconds before each further try."""
_CONNECT_SECONDS, _REPLY_SECONDS, _LONGEST_PAUSE = 10, 120, 60
# With SQLite, both tools answer 500 while their database is locked.
_PASSING = (408, 429, 500, 502, 503, 504)
_DETAIL_LETTERS = 300


class Unanswered(ServerError):
    """A failure that may pass. The server may or may not have done what was asked."""

    pause: float = 0
    """The seconds that the server asked for."""


class Refused(ServerError):
    """The tool understood a request, and turned it down."""

    status: int = 0
    detail: str = ""


class Connection:
    """It follows no redirect and no link, and keeps no cookie."""

    def __init__(self, server: str, progress: Progress = silent) -> None:
        self._http = import_extra("httpx2", extra="servers", purpose="Talking to Label Studio or doccano")
        self.server, self._progress, self._stage = server, progress, ("Connecting", 0.0)
        self._secrets: set[str] = set()
        self._authorization: dict[str, str] = {}
        address = urlsplit(server)
        try:
            self._client = self._http.Client(
                timeout=self._http.Timeout(_REPLY_SECONDS, connect=_CONNECT_SECONDS),
                headers={"User-Agent": f"nerdiag/{__version__}", "Accept": "application/json, */*"},
                follow_redirects=False,
                # A transport of its own keeps this computer's traffic from the proxies in the environment.
                transport=self._http.HTTPTransport() if _is_local(address.hostname or "") else None,
            )
        except (OSError, ValueError, ImportError, self._http.InvalidURL) as error:
            raise ServerError(
                f"The network settings cannot be used ({type(error).__name__}). Check the variables "
                "HTTP_PROXY, HTTPS_PROXY, ALL_PROXY and SSL_CERT_FILE."
            ) from None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *problem: object) -> None:
        self._client.close()

    def hide(self, secret: str) -> None:
        """Keep this out of every message, should the server repeat it."""
        self._secrets.add(secret)

    def authorize(self, scheme: str, token: str) -> None:
        self.hide(token)
        self._authorization = {"Authorization": f"{scheme} {token}"} if token else {}

    def report(self, stage: str, done: float) -> None:
        self._stage = stage, done
        self._progress(stage, done)

    def wait(self, seconds: float) -> None:
        """Progress is reported meanwhile, so that the wait can be cancelled."""
        end = time.monotonic() + seconds
        while (left := end - time.monotonic()) > 0:
            self._progress(*self._stage)
            time.sleep(min(left, 0.1))

    def tries(self) -> Iterator["_Try"]:
        """`for one in tries(): with one: …` repeats its block after an `Unanswered`, with longer pauses."""
        for pause in (*PAUSES, None):
            yield (one := _Try(is_last=pause is None))
            if one.failure is None or pause is None:
                return
            self.wait(max(pause, one.failure.pause))

    def ask(self, kind: type[T], method: str, path: str, body: Any = None, **query: Any) -> T:
        """The reply to a request that does no harm if it arrives twice: JSON of this kind, or bytes."""
        for one in self.tries():
            with one:
                reply = self.ask_once(kind, method, path, body, **query)
        return reply

    def ask_once(self, kind: type[T], method: str, path: str, body: Any = None, **query: Any) -> T:
        reply = self._send(method, path, body, query)
        content: Any = None
        with suppress(ValueError, RecursionError):
            content = reply.content if kind is bytes and reply.is_success else reply.json()
        if reply.is_success and (isinstance(content, kind) or reply.status_code == 204):
            found: T = content
            return found
        raise self._failure(reply, content)

    def _send(self, method: str, path: str, body: Any, query: dict[str, Any]) -> "Response":
        self._client.cookies.clear()
        try:
            reply: Response = self._client.request(
                method, self.server + path, params=query, json=body, headers=self._authorization
            )
        except (self._http.HTTPError, self._http.InvalidURL) as error:
            raise self._no_reply(error) from None
        return reply

    def _no_reply(self, error: BaseException) -> ServerError:
        causes = [error]
        while cause := causes[-1].__cause__ or causes[-1].__context__:
            causes.append(cause)
        tls = next((one for one in causes if isinstance(one, ssl.SSLError)), None)
        if isinstance(tls, ssl.SSLCertVerificationError):
            reason = getattr(tls, "verify_message", None) or tls
            return ServerError(
                f"The certificate of {self.server} cannot be trusted ({reason}). If your organisation signs "
                "its own, add its authority to this computer, or name its file in the variable SSL_CERT_FILE."
            )
        if tls and isinstance(error, self._http.ConnectError):
            return ServerError(
                f"No secure connection to {self.server} could be made ({tls.reason}). "
                "Check whether the address in your browser starts with http:// or https://."
            )
        reason = self._said(str(error)) or type(error).__name__
        if isinstance(error, self._http.ConnectError | self._http.ConnectTimeout | self._http.ProxyError):
            advice = "Check the address, your network, and that the server is running."
            return Unanswered(f"Cannot reach {self.server} ({reason}). {advice}")
        return Unanswered(f"{self.server} gave no whole reply ({reason}). Try again later.")

    def _failure(self, reply: "Response", content: Any) -> ServerError:
        status, server = reply.status_code, self.server
        if 300 <= status < 400:
            target = "another address"
            with suppress(ValueError):
                parts = urlsplit(urljoin(str(reply.url), reply.headers.get("location", "")))
                target = self._said(f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}")
            return ServerError(
                f"{server} redirects to {target}, and nerdiag follows no redirect. If the project has moved "
                "there, give its new address. If that is a sign-in page, ask for an address without one."
            )
        if status in _PASSING:
            failure = Unanswered(f"{server} is busy or out of order (status {status}). Try again later.")
            asked = reply.headers.get("retry-after", "")
            failure.pause = min(float(asked), _LONGEST_PAUSE) if asked.isdecimal() else 0
            return failure
        if reply.is_success or not isinstance(content, dict | list):
            what = "a web page" if reply.content.lstrip().startswith(b"<") else "something else"
            return ServerError(
                f"{server} answered with {what} (status {status}), where Label Studio or doccano would send "
                "data. Check the address, and whether a proxy or a sign-in page stands before the server."
            )
        fields = content if isinstance(content, dict) else {}
        detail = self._said(str(fields.get("validation_errors") or fields.get("detail") or content))
        refusal = Refused(f"{server} turned the request down (status {status}): {detail}")
        refusal.status, refusal.detail = status, detail
        return refusal

    def _said(self, text: str) -> str:
        for secret in sorted(filter(None, self._secrets), key=len, reverse=True):
            text = text.replace(secret, "…")
        return printable(text)[:_DETAIL_LETTERS]


class _Try:
    def __init__(self, *, is_last: bool) -> None:
        self._is_last = is_last
        self.failure: Unanswered | None = None

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> bool:
        self.failure = error if isinstance(error, Unanswered) else None
        return bool(self.failure) and not self._is_last


def printable(text: object) -> str:
    """A server's words, without the characters that would steer a terminal."""
    return "".join(letter if letter.isprintable() else " " for letter in str(text))


def _is_local(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
