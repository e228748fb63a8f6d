# The examples of both HTTP APIs. They use the packages that `python` and `node` have built.
require python/requirements/http.txt
mypy examples/http/*_server.py examples/http/*_client.py
pytest --quiet examples/http
