"""An MCP client that signs in: `sign_in.py URL`. `notebooks/sign-in.md` has the stages."""

from __future__ import annotations

# ANSWER
import base64
import contextlib
import hashlib
import json
import re
import secrets
from collections.abc import Iterator
from dataclasses import dataclass
from urllib.parse import quote_plus, urlencode, urlsplit

import support
from support import Failed, Json, Response, Settings

VERSION = "2026-07-28"
UNSUPPORTED_VERSION = -32022
MAX_NEW_TOKENS = 3
MAX_ROUNDS = 10
MAX_PAGES = 100
HEADER_NAME = r"[A-Za-z0-9!#$%&'*+.^_`|~-]+"


@dataclass
class Grant:
    """What one sign-in gave. It is of no use with any other issuer."""

    issuer: str
    # The scopes that were asked for, which may be more than the user agreed to.
    scopes: set[str]
    access_token: str
    refresh_token: str | None


class Client:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.last_id = 0
        self.grant: Grant | None = None
        # How many tokens the present call has asked for.
        self.new_tokens = 0

    def call(self, name: str, arguments: Json) -> Json:
        """Calls a tool, and returns its result."""
        self.new_tokens = 0
        headers = mirrored_arguments(self.input_schema(name), arguments)
        headers["Mcp-Name"] = header_value(name)
        params: Json = {"name": name, "arguments": arguments}
        for _ in range(MAX_ROUNDS):
            result = self.request("tools/call", params, headers)
            if result.get("resultType") != "input_required":
                return result
            params = {"name": name, "arguments": arguments}
            if "inputRequests" in result:
                params["inputResponses"] = answers_to(result["inputRequests"])
            if "requestState" in result:
                params["requestState"] = result["requestState"]
        raise Failed("the server never stops asking")

    def input_schema(self, name: str) -> Json:
        """The tool's `inputSchema`, which is empty if the server does not list it."""
        params: Json = {}
        for _ in range(MAX_PAGES):
            page = self.request("tools/list", params, {})
            for tool in page.get("tools", []):
                if tool.get("name") == name:
                    return dict(tool.get("inputSchema", {}))
            if page.get("nextCursor") is None:
                return {}
            params = {"cursor": page["nextCursor"]}
        raise Failed("the server's list never ends")

    def request(self, method: str, params: Json, headers: dict[str, str]) -> Json:
        """Sends a request until the server lets it in, and returns its result."""
        may_repeat_version = True
        while True:
            response = self.post(method, params, headers)
            challenge = support.bearer_challenge(response.header("WWW-Authenticate"))
            lacks_scope = challenge.get("error") == "insufficient_scope"
            if response.status == 401 or (response.status == 403 and lacks_scope):
                self.get_token(challenge, may_refresh=response.status == 401)
                continue
            reply = read_reply(response, self.last_id)
            result = reply.get("result")
            if isinstance(result, dict):
                return result
            if not (may_repeat_version and offers_our_version(reply.get("error"))):
                raise Failed(f"{method} failed: {reply.get('error')}")
            may_repeat_version = False

    def post(self, method: str, params: Json, more_headers: dict[str, str]) -> Response:
        self.last_id += 1
        client = {"name": "my-sign-in", "version": "0.1.0"}
        meta = {
            "io.modelcontextprotocol/protocolVersion": VERSION,
            "io.modelcontextprotocol/clientInfo": client,
            "io.modelcontextprotocol/clientCapabilities": {"elicitation": {"form": {}}},
            "progressToken": self.last_id,
        }
        body = {
            "jsonrpc": "2.0",
            "id": self.last_id,
            "method": method,
            "params": {**params, "_meta": meta},
        }
        headers = {
            "Content-Type": "application/json",
            "Accept": "application/json, text/event-stream",
            "MCP-Protocol-Version": VERSION,
            "Mcp-Method": method,
            **more_headers,
        }
        if self.grant:
            headers["Authorization"] = f"Bearer {self.grant.access_token}"
        return support.post(self.settings.url, headers, json.dumps(body))

    def get_token(self, challenge: dict[str, str], may_refresh: bool) -> None:
        """Gets a new token. The user is troubled only if a refresh cannot give one."""
        self.new_tokens += 1
        if self.new_tokens > MAX_NEW_TOKENS:
            raise Failed("the server refuses every token")
        # The server may have changed its issuer, so both documents are read each time.
        issuer = Issuer(self.settings, challenge)
        if self.grant and self.grant.issuer != issuer.name:
            self.grant = None
        if self.grant and may_refresh:
            with contextlib.suppress(Failed):
                issuer.refresh(self.grant)
                return
        if "scope" in challenge:
            scopes = set(challenge["scope"].split())
        else:
            scopes = set(issuer.default_scopes)
        if self.grant:
            scopes |= self.grant.scopes
        if scopes and lists(issuer.metadata.get("scopes_supported"), "offline_access"):
            scopes.add("offline_access")
        self.grant = issuer.sign_in(scopes, self.settings.redirect_uri)


def read_reply(response: Response, request_id: int) -> Json:
    """Reads the reply to a request, from a JSON body or from an event stream."""
    if not response.header("Content-Type").lower().startswith("text/event-stream"):
        return response.json()
    data = ""
    for line in response.lines():
        if line.startswith("data:"):
            data += line.removeprefix("data:")
        elif line in ("\n", "\r\n") and data.strip():
            message = support.parse_object(data, "an event")
            data = ""
            if message.get("method") == "notifications/progress":
                support.say("progress", message["params"]["progress"])
            elif message.get("id") == request_id:
                return message
    raise Failed("the stream ended before the reply")


def offers_our_version(error: object) -> bool:
    return (
        isinstance(error, dict)
        and error.get("code") == UNSUPPORTED_VERSION
        and lists(error.get("data", {}).get("supported"), VERSION)
    )


def answers_to(questions: Json) -> Json:
    answers = {}
    for key, question in questions.items():
        if question.get("method") != "elicitation/create":
            raise Failed(f"this client cannot answer {question.get('method')}")
        answers[key] = support.ask(question["params"])
    return answers


class Issuer:
    """An authorization server with checked metadata, and what this client tells it."""

    def __init__(self, settings: Settings, challenge: dict[str, str]) -> None:
        """Follows a challenge to the server's metadata, and then to the issuer's."""
        if "resource_metadata" in challenge:
            protected = first_document([challenge["resource_metadata"]])
        else:
            protected = first_document(resource_locations(settings.url))
        self.resource = text(protected.get("resource"), "resource")
        origin, _ = origin_and_path(settings.url)
        if self.resource not in (settings.url, origin, f"{origin}/"):
            raise Failed(f"the server's metadata is for {self.resource}")
        self.default_scopes = protected.get("scopes_supported") or []

        names = protected.get("authorization_servers") or [None]
        self.name = require_safe(text(names[0], "issuer"))
        self.metadata = first_document(issuer_locations(self.name))
        if self.metadata.get("issuer") != self.name:
            raise Failed(f"the metadata of {self.name} is another issuer's")
        if not lists(self.metadata.get("code_challenge_methods_supported"), "S256"):
            raise Failed(f"{self.name} does not offer PKCE with S256")
        self.authorization_endpoint = self.endpoint("authorization_endpoint")
        self.token_endpoint = self.endpoint("token_endpoint")

        registered = settings.registered_clients.get(self.name, {})
        takes_documents = self.metadata.get("client_id_metadata_document_supported")
        if "client_id" in registered:
            self.client_id: str = registered["client_id"]
        elif takes_documents is True and settings.client_metadata_url:
            self.client_id = settings.client_metadata_url
        else:
            raise Failed(f"this client is not registered with {self.name}")
        self.client_secret: str | None = registered.get("client_secret")

    def endpoint(self, key: str) -> str:
        return require_safe(text(self.metadata.get(key), key))

    def sign_in(self, scopes: set[str], redirect_uri: str) -> Grant:
        """Sends the user to sign in, and exchanges the code that comes back."""
        state = secrets.token_urlsafe(32)
        verifier = secrets.token_urlsafe(32)
        digest = hashlib.sha256(verifier.encode()).digest()
        query = {
            "response_type": "code",
            "client_id": self.client_id,
            "redirect_uri": redirect_uri,
            "state": state,
            "code_challenge": support.base64url(digest),
            "code_challenge_method": "S256",
            "resource": self.resource,
        }
        if scopes:
            query["scope"] = " ".join(sorted(scopes))
        if "offline_access" in scopes:
            # Without this, an OpenID provider ignores that scope.
            query["prompt"] = "consent"
        joint = "&" if "?" in self.authorization_endpoint else "?"
        address = self.authorization_endpoint + joint + urlencode(query)

        redirect = support.open_in_browser(address, redirect_uri)
        form = {
            "grant_type": "authorization_code",
            "code": self.code_in(redirect, state),
            "code_verifier": verifier,
            "redirect_uri": redirect_uri,
        }
        tokens = self.request_tokens(form)
        access_token = text(tokens.get("access_token"), "access_token")
        return Grant(self.name, scopes, access_token, tokens.get("refresh_token"))

    def code_in(self, redirect: dict[str, str], state: str) -> str:
        """Nothing here is believed, even an error, until `state` and `iss` are right."""
        if redirect.get("state") != state:
            raise Failed("the redirect is not for this sign-in")
        promise = self.metadata.get("authorization_response_iss_parameter_supported")
        if ("iss" in redirect or promise is True) and redirect.get("iss") != self.name:
            raise Failed(f"the redirect is not from {self.name}")
        if "error" in redirect:
            raise Failed(f"the sign-in failed: {redirect['error']}")
        return text(redirect.get("code"), "code")

    def refresh(self, grant: Grant) -> None:
        if not grant.refresh_token:
            raise Failed("no refresh token")
        form = {"grant_type": "refresh_token", "refresh_token": grant.refresh_token}
        tokens = self.request_tokens(form)
        grant.access_token = text(tokens.get("access_token"), "access_token")
        grant.refresh_token = tokens.get("refresh_token") or grant.refresh_token

    def request_tokens(self, form: dict[str, str]) -> Json:
        """Adds the resource and the client's identity to `form`, and posts it."""
        headers = {"Content-Type": "application/x-www-form-urlencoded"}
        form = {**form, "resource": self.resource}
        methods = self.metadata.get("token_endpoint_auth_methods_supported")
        takes_basic = methods is None or lists(methods, "client_secret_basic")
        if self.client_secret and takes_basic:
            pair = f"{quote_plus(self.client_id)}:{quote_plus(self.client_secret)}"
            headers["Authorization"] = f"Basic {in_base64(pair)}"
        else:
            form["client_id"] = self.client_id
            if self.client_secret and lists(methods, "client_secret_post"):
                form["client_secret"] = self.client_secret
        response = support.post(self.token_endpoint, headers, urlencode(form))
        tokens = response.json()
        if response.status != 200:
            raise Failed(f"the issuer gave no token: {tokens.get('error')}")
        return tokens


def origin_and_path(address: str) -> tuple[str, str]:
    url = urlsplit(address)
    return f"{url.scheme}://{url.netloc}", url.path.rstrip("/")


def resource_locations(server: str) -> list[str]:
    origin, path = origin_and_path(server)
    root = f"{origin}/.well-known/oauth-protected-resource"
    return [root + path, root] if path else [root]


def issuer_locations(issuer: str) -> list[str]:
    origin, path = origin_and_path(issuer)
    locations = [
        f"{origin}/.well-known/oauth-authorization-server{path}",
        f"{origin}/.well-known/openid-configuration{path}",
    ]
    if path:
        locations.append(f"{origin}{path}/.well-known/openid-configuration")
    return locations


def first_document(locations: list[str]) -> Json:
    for location in locations:
        response = support.get(require_safe(location))
        if response.status == 200:
            return response.json()
    raise Failed(f"there is no metadata at {' or '.join(locations)}")


def require_safe(address: str) -> str:
    """Allows HTTPS, and plain HTTP only to this machine."""
    with contextlib.suppress(ValueError):
        url = urlsplit(address)
        is_loopback = url.hostname in ("127.0.0.1", "localhost", "::1")
        is_private = url.scheme == "https" or (url.scheme == "http" and is_loopback)
        # A browser takes a backslash for the end of the host, and `urlsplit` does not.
        if is_private and "\\" not in address:
            return address
    raise Failed(f"{address} is not a safe address")


def mirrored_arguments(schema: Json, arguments: Json) -> dict[str, str]:
    """The `Mcp-Param-` headers that a schema asks for. A wrong one refuses the tool."""
    marked = list(marked_properties(schema, arguments))
    if len(marked) != count_marks(schema):
        raise Failed("the tool has an x-mcp-header that is not on a property")
    names = set()
    headers = {}
    for rules, value in marked:
        name = rules["x-mcp-header"]
        is_name = isinstance(name, str) and re.fullmatch(HEADER_NAME, name)
        is_simple = rules.get("type") in ("string", "integer", "boolean")
        if not is_name or not is_simple or name.lower() in names:
            raise Failed(f"the tool's x-mcp-header {name!r} is not allowed")
        names.add(name.lower())
        if value is not None:
            written = value if isinstance(value, str) else json.dumps(value)
            headers[f"Mcp-Param-{name}"] = header_value(written)
    return headers


def marked_properties(schema: Json, arguments: object) -> Iterator[tuple[Json, object]]:
    """Yields each property with an `x-mcp-header`, at any depth, and its argument."""
    for key, rules in schema.get("properties", {}).items():
        value = arguments.get(key) if isinstance(arguments, dict) else None
        if isinstance(rules, dict):
            if "x-mcp-header" in rules:
                yield rules, value
            yield from marked_properties(rules, value)


def count_marks(schema: object) -> int:
    if isinstance(schema, dict):
        return ("x-mcp-header" in schema) + sum(map(count_marks, schema.values()))
    return sum(map(count_marks, schema)) if isinstance(schema, list) else 0


def header_value(value: str) -> str:
    """Puts the text in Base64 unless a header can carry it unchanged."""
    is_plain = re.fullmatch("[ -~]*", value) and value.strip() == value
    looks_encoded = value.startswith("=?base64?") and value.endswith("?=")
    if is_plain and not looks_encoded:
        return value
    return f"=?base64?{in_base64(value)}?="


def in_base64(value: str) -> str:
    return base64.b64encode(value.encode()).decode()


def text(value: object, what: str) -> str:
    if not isinstance(value, str):
        raise Failed(f"a peer sent no {what}")
    return value


def lists(array: object, item: str) -> bool:
    return isinstance(array, list) and item in array


def document(settings: Settings) -> Json:
    """The client ID metadata document."""
    return {
        "client_id": settings.client_metadata_url,
        "client_name": "My sign-in client",
        "application_type": "native",
        "redirect_uris": [settings.redirect_uri],
        "grant_types": ["authorization_code", "refresh_token"],
        "token_endpoint_auth_method": "none",
    }


# STARTER
# import json
#
# import support
# from support import Json, Settings
#
#
# class Client:
#     """Whatever you keep from one call to the next goes in here."""
#
#     def __init__(self, settings: Settings) -> None:
#         self.settings = settings
#
#     def call(self, name: str, arguments: Json) -> Json:
#         """Calls a tool, and returns its result, which is the object that has `content`.
#
#         To end the call with an `error` line, raise `support.Failed("why")`.
#         """
#         raise NotImplementedError
#
#
# def document(settings: Settings) -> Json:
#     """The client ID metadata document, which you write in stage 4."""
#     raise NotImplementedError
#
#
# END
def main() -> None:
    settings = Settings()
    if settings.url == "document":
        print(json.dumps(document(settings)))
    else:
        support.run_calls(Client(settings).call)


if __name__ == "__main__":
    main()
