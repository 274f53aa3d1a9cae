"""Run oidc-provider-mock, restoring two attributes that it reads and that Authlib 1.10 moved."""

import runpy
from operator import attrgetter

from authlib.oauth2.rfc6749 import OAuth2Request

for name in ("redirect_uri", "data"):
    setattr(OAuth2Request, name, property(attrgetter(f"payload.{name}")))
runpy.run_module("oidc_provider_mock", run_name="__main__")
