"""Just enough of a browser to fill in Keycloak's login form."""

import contextlib
import html
import re
from http.client import HTTPConnection
from urllib.parse import urlencode, urljoin, urlsplit

from weir_rig.errors import RigError
from weir_rig.waiting import PATIENCE_SECONDS

MOST_REQUESTS = 10
LOGIN_FORM = re.compile(r'<form[^>]*\bid="kc-form-login"[^>]*\baction="([^"]+)"')


def words_of(page: str) -> str:
    return " ".join(html.unescape(re.sub(r"(?s)<(script|head)\b.*?</\1>|<[^>]*>", " ", page)).split())


class Browser:
    def __init__(self, address: str) -> None:
        self._address = address
        # Keycloak marks them Secure even over HTTP, so Python's cookie jar would hold them back.
        self._cookies: dict[str, str] = {}

    def sign_in(self, url: str, username: str, password: str) -> str:
        """Gives the first address outside Keycloak that it is sent to, without going there."""
        if not self._is_keycloak(url):
            raise RigError(f"{url} is not an address of this Keycloak")
        form, submitted = None, False
        for _ in range(MOST_REQUESTS):
            location, page = self._request(url, form)
            if location:
                url, form = urljoin(url, location), None
                if not self._is_keycloak(url):
                    return url
            elif not submitted and (action := LOGIN_FORM.search(page)):
                url, submitted = html.unescape(action[1]), True
                form = urlencode({"username": username, "password": password})
            else:
                raise RigError(f"Keycloak stopped at a page that says: {words_of(page)}")
        raise RigError("Keycloak keeps redirecting to itself")

    def _is_keycloak(self, url: str) -> bool:
        return urlsplit(url).netloc == self._address

    def _request(self, url: str, form: str | None) -> tuple[str | None, str]:
        headers = {"Cookie": "; ".join(f"{name}={value}" for name, value in self._cookies.items())}
        if form:
            headers["Content-Type"] = "application/x-www-form-urlencoded"
        parts = urlsplit(url)
        with contextlib.closing(HTTPConnection(self._address, timeout=PATIENCE_SECONDS)) as connection:
            connection.request("POST" if form else "GET", f"{parts.path}?{parts.query}", form, headers)
            response = connection.getresponse()
            for cookie in response.headers.get_all("Set-Cookie", []):
                name, _, value = cookie.partition(";")[0].partition("=")
                self._cookies[name] = value
            return response.headers["Location"], response.read().decode()
