"""The `view` option: which of a framework's tools one caller may see and call."""

import inspect
from collections.abc import Awaitable, Callable, Iterable, Mapping
from functools import lru_cache
from typing import Any, TypeAlias

from .. import OptionError, Registry, ToolUnavailableError

_Keywords: TypeAlias = Mapping[str, Any]
_Load: TypeAlias = Callable[[Iterable[str]], Registry]
ViewOption: TypeAlias = _Keywords | Callable[[Any], _Keywords | Awaitable[_Keywords]] | None

_FILTERS = ("allow", "deny", "member_only")


class View:
    """One choice of the keywords of `Registry.view`, for tools that may come and go."""

    def __init__(self, keywords: _Keywords, load: _Load) -> None:
        self._filters = {key: keywords[key] for key in _FILTERS if key in keywords}
        self._load = load
        missing_ok = keywords.get("missing_ok", False)
        # A bad keyword should fail here, and not on some later call.
        self.of(load(()).view(missing_ok=missing_ok))
        self.permits = lru_cache(maxsize=16384)(self._permits)
        withheld = (*(keywords.get("deny") or ()), *(keywords.get("member_only") or ()))
        # The names to withhold that no list has had yet, and that may still prove to be typos.
        self._unseen = [] if missing_ok else [it for it in withheld if not {"*", "?"} & set(it)]
        self._refuse_typos_once = lru_cache(maxsize=32)(self._refuse_typos)
        # False until a list has passed `verify`, and again after one has failed.
        self.is_verified = not self._unseen

    def of(self, registry: Registry) -> Registry:
        return registry.view(**self._filters, missing_ok=True)

    def verify(self, names: Iterable[str]) -> None:
        """Raises if a name to withhold is a typo for one of `names`, which it would leave open.

        Any other name may be absent, since the framework may hide that tool or add it later.
        """
        if self._unseen:
            self.is_verified = False
            self._refuse_typos_once(tuple(names))
            self.is_verified = True

    def _refuse_typos(self, names: tuple[str, ...]) -> None:
        registry = self._load(names)
        self._unseen = [name for name in self._unseen if name not in names]
        errors = ((name, registry.diagnose(name)) for name in self._unseen)
        registry.view(deny=[name for name, error in errors if error and error.suggestions])

    def _permits(self, name: str) -> bool:
        error = self.of(self._load([name])).diagnose(name)
        return error is None or isinstance(error, ToolUnavailableError)


class Views:
    """Gives the `View` for a framework's context, or `None` if the option is not set."""

    def __init__(self, option: ViewOption, load: _Load) -> None:
        self.option = option
        self._cached = lru_cache(maxsize=256)(lambda items: View(dict(items), load))
        self._fixed = None if option is None or callable(option) else self._view(option)

    def get(self, context: object) -> View | None:
        return self._view(self.option(context)) if callable(self.option) else self._fixed

    async def get_async(self, context: object) -> View | None:
        """Like `get`, but the option may be an async function."""
        if not callable(self.option):
            return self._fixed
        keywords = self.option(context)
        return self._view(await keywords if inspect.isawaitable(keywords) else keywords)

    def _view(self, keywords: object) -> View:
        if not isinstance(keywords, Mapping) or not {*_FILTERS, "missing_ok"} >= keywords.keys():
            raise OptionError(
                "`view` must be a mapping with any of `allow`, `deny`, `member_only` and "
                "`missing_ok`, or a function that returns one."
            )
        return self._cached(tuple((key, _frozen(value)) for key, value in keywords.items()))


def _frozen(value: object) -> object:
    is_list = isinstance(value, Iterable) and not isinstance(value, str | bytes)
    return tuple(value) if is_list else value  # type: ignore[arg-type]
