"""An OpenID Connect provider on this machine, which signs in one user without asking."""

import threading
import time
from contextlib import contextmanager
from typing import Annotated
from urllib.parse import urlencode

import uvicorn
from dashboard import free_port
from fastapi import FastAPI, Form
from fastapi.responses import RedirectResponse
from joserfc import jwt
from joserfc.jwk import KeySet, RSAKey


@contextmanager
def identity_provider(email):
    """Yield the address of its metadata."""
    app, port, key = FastAPI(), free_port(), RSAKey.generate_key(2048, auto_kid=True)
    issuer = f"http://127.0.0.1:{port}"

    @app.get("/metadata")
    def metadata():
        ways = {f"{name}_endpoint": f"{issuer}/{name}" for name in ("authorization", "token")}
        return {"issuer": issuer, "jwks_uri": f"{issuer}/keys", **ways}

    @app.get("/keys")
    def keys():
        return KeySet([key]).as_dict(private=False)

    @app.get("/authorization")
    def authorization(redirect_uri: str, state: str, nonce: str):
        return RedirectResponse(f"{redirect_uri}?{urlencode({'state': state, 'code': nonce})}")

    @app.post("/token")
    def token(code: Annotated[str, Form()]):
        now = int(time.time())
        claims = {"iss": issuer, "aud": "ontolace", "sub": "1", "email": email, "nonce": code}
        signed = jwt.encode({"alg": "RS256", "kid": key.kid}, claims | {"iat": now, "exp": now + 600}, key)
        return {"access_token": "any", "token_type": "Bearer", "id_token": signed}

    server = uvicorn.Server(uvicorn.Config(app, port=port, log_level="error"))
    (thread := threading.Thread(target=server.run)).start()
    try:
        yield f"{issuer}/metadata"
    finally:
        server.should_exit = True
        thread.join()
