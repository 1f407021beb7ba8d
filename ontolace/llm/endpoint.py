"""A language model behind an OpenAI-compatible chat endpoint."""

import re
import threading
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import suppress
from email.utils import parsedate_to_datetime
from itertools import islice
from typing import Any
from urllib.parse import urlsplit
from warnings import warn

import openai

from ontolace.core.errors import InputError, OntolaceError, OntolaceWarning, one_line
from ontolace.llm.answers import WORDS
from ontolace.llm.keys import ENDPOINT_VARIABLE, KEY_VARIABLE, ServerAddress, key_for
from ontolace.llm.prompt import Messages
from ontolace.llm.replies import CUT_OFF, Reply

#: The client waits between tries for as long as Retry-After says, and else for twice as long each time.
RETRIES = 4
#: A Retry-After beyond the first of these seconds is waited for here, so many times for one pair.
#: One beyond the second ends the pass.
SHORT_WAIT, LONGEST_WAIT, LONG_WAITS = 60, 900, 2
#: After so many pairs in a row have failed, the fault is taken to be the server's.
MOST_FAILURES = 4
_LIMITS = ("max_tokens", "max_completion_tokens")
_REFUSALS = (openai.BadRequestError, openai.UnprocessableEntityError)
_BAD_KEY = re.compile(r"(?i)api.key.(not.valid|invalid|expired)|(invalid|incorrect|valid).api.key")
_FLAGGED = re.compile(r"(?i)flagged|moderation")
_PLAIN_HEADERS = ("host", "accept", "accept-encoding", "content-length", "content-type", "user-agent")
_SCHEMA = {
    "type": "object",
    "properties": {"verdict": {"type": "string", "enum": list(WORDS)}, "reason": {"type": "string"}},
    "required": ["verdict", "reason"],
    "additionalProperties": False,
}
_FORMAT = {"type": "json_schema", "json_schema": {"name": "answer", "strict": True, "schema": _SCHEMA}}


class _KeyRefused(Exception):
    """Its message is the server's."""


def _is_flagged(error: openai.APIError) -> bool:
    return isinstance(error, openai.PermissionDeniedError) and bool(_FLAGGED.search(error.message))


def _retry_after(headers: Any) -> float:
    """The header holds seconds or a date."""
    with suppress(ValueError):
        if (stated := headers.get("retry-after", "")).replace(".", "", 1).isdecimal():
            return float(stated)
        return parsedate_to_datetime(stated).timestamp() - time.time()
    return 0


def checked_address(endpoint: str) -> str:
    """Give the address under which /chat/completions is found. That of a bare host is /v1."""
    try:
        parts = urlsplit(endpoint.strip())
        is_address = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        is_address = False
    if not is_address:
        raise InputError("The endpoint has to be an address such as http://localhost:11434/v1")
    if "@" in parts.netloc or parts.query:
        raise InputError(f"The endpoint cannot hold a login or a query. Put a key into {KEY_VARIABLE}")
    path = parts.path.rstrip("/").removesuffix("/chat/completions") or "/v1"
    return f"{parts.scheme}://{parts.netloc}{path}"


class Endpoint:
    def __init__(
        self, address: str, model: str, concurrency: int, timeout: float, max_tokens: int | None
    ) -> None:
        self._address, self._model, self._concurrency = address, model, concurrency
        self._server = ServerAddress.of(address)
        self._key = key_for(self._server)
        # A proxy in the environment would carry a call to this machine elsewhere, and its key with it.
        http = openai.DefaultHttpxClient(
            event_hooks={"request": [self._sign]}, trust_env=not self._server.is_local
        )
        self._client = openai.OpenAI(
            base_url=address, api_key="none", timeout=timeout, max_retries=RETRIES, http_client=http
        )
        # A model that thinks first needs any number of tokens, so unasked the server's own limit holds.
        most, most_anew = ({name: max_tokens} if max_tokens else {} for name in _LIMITS)
        #: Servers differ in what they refuse. The first of these that one takes is kept.
        self._dialects: list[dict[str, Any]] = [
            {"temperature": 0, **most, "response_format": _FORMAT},
            {**most_anew, "response_format": _FORMAT},
            {"temperature": 0, **most},
            most_anew,
        ]
        self._dialect, self._has_answered, self._is_ending = 0, False, threading.Event()

    def replies(self, prompts: Sequence[Messages]) -> Iterator[tuple[int, Reply]]:
        """Yield each reply with its prompt's place, as it arrives.

        Those under way arrive before any error.
        """
        self._is_ending.clear()
        waiting, running = iter(enumerate(prompts)), dict[Future[Reply], int]()
        fatal: BaseException | None = None
        failures = 0
        with ThreadPoolExecutor(self._concurrency) as pool:
            while True:
                for place, prompt in () if fatal else islice(waiting, self._concurrency - len(running)):
                    running[pool.submit(self._ask, prompt)] = place
                if not running:
                    break
                try:
                    done = wait(running, return_when=FIRST_COMPLETED).done
                except KeyboardInterrupt as interrupt:
                    self._is_ending.set()
                    fatal, done = interrupt, set()
                for future in done:
                    place = running.pop(future)
                    if error := future.exception():
                        fatal = fatal or error
                        continue
                    yield place, (reply := future.result())
                    failures = failures + (not reply.is_refused) if reply.failure else 0
                    if failures >= MOST_FAILURES:
                        fatal = fatal or OntolaceError(reply.failure)
        if fatal:
            raise fatal

    def _sign(self, request: Any) -> None:
        """Give a request, also a redirected one, no credentials but those of the server that it goes to.

        By itself, the client sends what OpenAI's variables hold to any address.
        """
        server = ServerAddress.of(str(request.url))
        for name in set(request.headers) - {*_PLAIN_HEADERS}:
            if name == "authorization" or not server.is_openai:
                del request.headers[name]
        if self._key and server == self._server:
            request.headers["Authorization"] = f"Bearer {self._key}"

    def _ask(self, prompt: Any) -> Reply:
        try:
            return self._patiently(prompt)
        except _KeyRefused as refused:
            advice = (
                "refused the key"
                if self._key
                else f"needs a key, and none is set for it. Put the key into {KEY_VARIABLE}, "
                f"and this address into {ENDPOINT_VARIABLE}"
            )
            raise InputError(f"{self._address} {advice}. It says: {self._told(str(refused))}") from None
        except openai.NotFoundError as error:
            advice = "Check --model, and that the address ends as the server's guide says, mostly in /v1"
            raise InputError(f"{self._address} says: {self._told(error.message)}. {advice}") from None
        except openai.APITimeoutError:
            return Reply(
                failure=f"{self._address} did not answer in time. Raise --timeout, or lower --concurrency"
            )
        except openai.APIConnectionError:
            return Reply(failure=f"{self._address} cannot be reached")
        except openai.APIError as error:
            failure = f"{self._address} says: {self._told(error.message)}"
            return Reply(failure=failure, is_refused=isinstance(error, _REFUSALS) or _is_flagged(error))
        except (AttributeError, LookupError, TypeError, ValueError):
            return Reply(failure=f"{self._address} did not answer as a chat endpoint does")

    def _patiently(self, prompt: Any) -> Reply:
        """The client itself waits for a minute or two at most. A free tier's limit may take longer to end."""
        for _ in range(LONG_WAITS):
            try:
                return self._completed(prompt)
            except (openai.RateLimitError, openai.InternalServerError) as error:
                if (seconds := _retry_after(error.response.headers)) <= SHORT_WAIT:
                    raise
                if seconds > LONGEST_WAIT:
                    raise OntolaceError(
                        f"{self._address} asks to be called again in {seconds / 60:,.0f} minutes"
                    ) from None
                warn(f"{self._address} asks to wait for {seconds:.0f} seconds", OntolaceWarning, stacklevel=1)
                if self._is_ending.wait(seconds):
                    raise
        return self._completed(prompt)

    def _completed(self, prompt: Any) -> Reply:
        dialect = self._dialect
        while True:
            try:
                found = self._client.chat.completions.create(
                    model=self._model, messages=prompt, **self._dialects[dialect]
                )
                break
            except (openai.AuthenticationError, openai.PermissionDeniedError, *_REFUSALS) as error:
                # Gemini answers a bad key with 400, and OpenRouter one flagged prompt with 403.
                is_of_prompt = error.status_code == 403 and (self._has_answered or _is_flagged(error))
                if _BAD_KEY.search(error.message) or not (is_of_prompt or isinstance(error, _REFUSALS)):
                    raise _KeyRefused(error.message) from None
                if is_of_prompt or (dialect := dialect + 1) == len(self._dialects):
                    raise
        self._dialect, self._has_answered = dialect, True
        choice, tokens = found.choices[0], int(getattr(found.usage, "total_tokens", None) or 0)
        if choice.finish_reason == "length":
            return Reply(tokens=tokens, failure=CUT_OFF, is_refused=True)
        if choice.message.refusal or choice.finish_reason == "content_filter":
            said = self._told(choice.message.refusal or "its content filter stopped the reply")
            return Reply(tokens=tokens, failure=f"The model refused: {said}", is_refused=True)
        content = choice.message.content or ""
        # Some servers send a list of parts, of which only some are the reply's text.
        text = self._hidden(
            content if isinstance(content, str) else "".join(part.get("text", "") for part in content)
        )
        return Reply(text, tokens)

    def _told(self, message: str) -> str:
        return one_line(self._hidden(message), 200)

    def _hidden(self, text: str) -> str:
        """A server may repeat the key.

        One that is shorter than any real key is a placeholder, such as "x".
        """
        return text.replace(self._key, "[the key]") if len(self._key) >= 8 else text
