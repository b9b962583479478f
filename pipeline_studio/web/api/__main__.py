"""Prints the OpenAPI document of every route. The TSX's types are generated from it."""

import json

from pipeline_studio.web.api import make_api

print(json.dumps(make_api(documents_every_route=True).openapi()))
