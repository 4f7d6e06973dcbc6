"""Runs PyPI's oidc-provider-mock, with that program's arguments.

As published, it parses and checks its RSA key anew for each token, which takes far longer than
the rest of a sign-up. Here it keeps the parsed key. Its protocol and tokens are unchanged.
"""

import signal
import sys
from typing import Any

from oidc_provider_mock import _app
from oidc_provider_mock.__main__ import run
from oidc_provider_mock._storage import storage

published = _app.OpenIDCode.get_jwt_config


def with_parsed_key(self: object, *arguments: object) -> dict[str, Any]:
    return {**published(self, *arguments), "key": storage.jwk}


_app.OpenIDCode.get_jwt_config = with_parsed_key
# The web server raises the signal again once it has stopped.
signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
run()
