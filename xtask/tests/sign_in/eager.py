"""A right answer to Sign-in that takes each freedom which the worked answers leave unused.

It keeps its connections, sends bodies in chunks, writes headers in lower case and spaces as %20,
asks `server/discover` first, has ids that are texts, and keeps one listener for the whole run. It
refreshes ahead of time, and with the issuer that it remembers. It tries a refresh after a 403 too.
"""

import base64
import hashlib
import http.client
import http.server
import json
import os
import queue
import secrets
import sys
import threading
import uuid
from urllib.parse import parse_qsl, quote, urlencode, urlsplit

URL = sys.argv[1]
REDIRECT_URI = os.environ["REDIRECT_URI"]
OWN_DOCUMENT = os.environ["CLIENT_METADATA_URL"]

LOOPBACK = "127.0.0.1", "localhost", "::1"

connections = {}
redirects = queue.Queue()
session = {}


class Refusal(Exception):
    pass


def need(holds, why):
    if not holds:
        raise Refusal(why)


def say(**line):
    print(json.dumps(line), flush=True)


def send(url, headers=None, body=None):
    parts = urlsplit(url)
    connection, last = connections.get(parts.port, (None, None))
    if not connection or not last.isclosed():
        connection = http.client.HTTPConnection("127.0.0.1", parts.port)
    chunks = iter([body[:9].encode(), body[9:].encode()]) if body else None
    connection.request("POST" if body else "GET", parts.path, chunks, headers or {})
    response = connection.getresponse()
    connections[parts.port] = connection, response
    return response


def first(*places):
    for place in places:
        response = send(place)
        body = response.read()
        if response.status == 200:
            return json.loads(body)
    raise Refusal("no metadata")


def split(url):
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc}", parts.path.rstrip("/")


def discover(challenge):
    origin, path = split(URL)
    root = origin + "/.well-known/oauth-protected-resource"
    named = challenge.get("resource_metadata")
    server = first(named) if named else first(root + path, root)
    need(server.get("authorization_servers"), "no issuer")
    name = server["authorization_servers"][0]
    host, path = split(name)
    issuer = first(
        f"{host}/.well-known/oauth-authorization-server{path}",
        f"{host}/.well-known/openid-configuration{path}",
        f"{host}{path}/.well-known/openid-configuration",
    )
    need(server.get("resource") in (URL, origin), "another resource")
    need(issuer.get("issuer") == name, "another issuer")
    need("S256" in issuer.get("code_challenge_methods_supported", []), "no PKCE")
    for key in ("authorization_endpoint", "token_endpoint"):
        url = urlsplit(issuer[key])
        is_local = url.scheme == "http" and url.hostname in LOOPBACK
        need(is_local or url.scheme == "https", "not safe")
    client = json.loads(os.environ["REGISTERED_CLIENTS"]).get(name)
    need(client or issuer.get("client_id_metadata_document_supported"), "unknown")
    return server, issuer, client or {"client_id": OWN_DOCUMENT}


def token(issuer, client, **form):
    headers = {"content-type": "application/x-www-form-urlencoded;charset=UTF-8"}
    form |= {"resource": URL, "client_id": client["client_id"]}
    methods = issuer.get("token_endpoint_auth_methods_supported", [])
    if "client_secret" in client and "client_secret_post" in methods:
        form |= client
    elif "client_secret" in client:
        pair = ":".join(quote(client[key], "") for key in sorted(client))
        headers["authorization"] = "basic " + base64.b64encode(pair.encode()).decode()
    response = send(issuer["token_endpoint"], headers, urlencode(form))
    body = response.read()
    return json.loads(body) if response.status == 200 else None


def refresh():
    old = session.get("refresh_token")
    tokens = old and token(
        session["issuer"],
        session["client"],
        grant_type="refresh_token",
        refresh_token=old,
    )
    session.update(tokens or {})
    return bool(tokens)


def sign_in(challenge):
    server, issuer, client = discover(challenge)
    scopes = challenge.get("scope", "").split() or server.get("scopes_supported", [])
    scopes = sorted({*scopes, *session.get("asked", [])})
    state, verifier = secrets.token_hex(8), secrets.token_hex(62) + "-._~"
    digest = base64.urlsafe_b64encode(hashlib.sha256(verifier.encode()).digest())
    query = {
        "response_type": "code",
        "client_id": client["client_id"],
        "redirect_uri": REDIRECT_URI,
        "resource": URL,
        "state": state,
        "code_challenge": digest.decode()[:43],
        "code_challenge_method": "S256",
        "ui_locales": "en",
    } | ({"scope": " ".join(scopes)} if scopes else {})
    page = issuer["authorization_endpoint"]
    say(open=page + "?&"["?" in page] + urlencode(query, safe=":/", quote_via=quote))
    back = redirects.get()
    promised = issuer.get("authorization_response_iss_parameter_supported")
    need(back.get("state") == state, "another state")
    need(back.get("iss", promised or issuer["issuer"]) == issuer["issuer"], "a mix-up")
    need("error" not in back, "the user said no")
    tokens = token(
        issuer,
        client,
        grant_type="authorization_code",
        code=back["code"],
        code_verifier=verifier,
        redirect_uri=REDIRECT_URI,
    )
    need(tokens, "no token")
    session.clear()
    session.update(tokens, issuer=issuer, client=client, asked=scopes)


def read_reply(response, own_id):
    if "event-stream" not in response.getheader("content-type", ""):
        return json.load(response)
    data = []
    for line in response:
        name, _, value = line.rstrip(b"\r\n").partition(b":")
        if name == b"data":
            data.append(value)
        elif not line.strip() and any(data):
            message, data = json.loads(b"\n".join(data)), []
            if message.get("id") == own_id:
                return message
            if message.get("method") == "notifications/progress":
                say(progress=float(message["params"]["progress"]))
    raise Refusal("no reply")


def request(method, params, tries):
    while True:
        meta = {
            "io.modelcontextprotocol/protocolVersion": "2026-07-28",
            "io.modelcontextprotocol/clientCapabilities": {"elicitation": {}},
            "progressToken": "p",
        }
        body = {"jsonrpc": "2.0", "id": str(uuid.uuid4()), "method": method}
        headers = {
            "content-type": "application/json; charset=utf-8",
            "accept": "text/event-stream,application/json",
            "mcp-protocol-version": "2026-07-28",
            "mcp-method": method,
        } | ({"mcp-name": params["name"]} if params else {})
        if session:
            headers["authorization"] = "bearer " + session["access_token"]
        body["params"] = params | {"_meta": meta}
        response = send(URL, headers, json.dumps(body))
        pieces = (
            response.getheader("www-authenticate", "").replace('\\"', "").split('"')
        )
        names = [piece.split()[-1].rstrip("=") for piece in pieces[:-1:2]]
        challenge = dict(zip(names, pieces[1::2]))
        if response.status != 401 and challenge.get("error") != "insufficient_scope":
            reply = read_reply(response, body["id"])
            need("result" in reply, "an error")
            return reply["result"]
        response.read()
        need(len(tries) < 3, "too many tokens")
        if "refresh" not in tries and refresh():
            tries.append("refresh")
        else:
            tries.append("browser")
            sign_in(challenge)


def call(line, number):
    tries = ["refresh"] if number % 3 == 0 and refresh() else []
    request("server/discover", {}, tries)
    retry = {}
    for _ in range(20):
        result = request("tools/call", line | retry, tries)
        if result.get("resultType", "complete") == "complete":
            need(not result.get("isError"), "the tool failed")
            return result["content"][0]["text"]
        retry = {key: result[key] for key in ["requestState"] if key in result}
        retry["inputResponses"] = {}
        for key, question in reversed(result.get("inputRequests", {}).items()):
            say(ask=question["params"])
            retry["inputResponses"][key] = json.loads(sys.stdin.buffer.readline())
    raise Refusal("too many rounds")


class Listener(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        url = urlsplit(self.path)
        self.send_response_only(204)
        self.end_headers()
        if url.path == urlsplit(REDIRECT_URI).path:
            redirects.put(dict(parse_qsl(url.query, True)))


def main():
    address = "127.0.0.1", urlsplit(REDIRECT_URI).port
    listener = http.server.ThreadingHTTPServer(address, Listener)
    threading.Thread(target=listener.serve_forever, daemon=True).start()
    for number, line in enumerate(iter(sys.stdin.buffer.readline, b"")):
        try:
            say(result=call(json.loads(line), number))
        except (Refusal, ValueError, http.client.HTTPException) as reason:
            print(f"call {number} failed", file=sys.stderr)
            say(error=repr(reason))
        print()


if URL == "document":
    document = {
        "client_id": OWN_DOCUMENT,
        "client_name": "Eager",
        "redirect_uris": ["http://localhost/callback", REDIRECT_URI],
        "grant_types": ["refresh_token", "authorization_code"],
        "token_endpoint_auth_method": "none",
    }
    print(json.dumps(document, indent=2))
else:
    main()
