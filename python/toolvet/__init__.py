"""Resolves tool names, checks arguments, and refuses with errors that can be fixed in one try."""

from . import _methods as _methods
from ._native import VERSION, Ledger, Parsed, Registry, Repaired, Stream, Tool, Vetted
from ._records import Action, Change, Diagnostic, Diff, Difference, Issue
from .errors import (
    CatalogError,
    DisabledToolWarning,
    InvalidArgumentsError,
    InvalidRequestError,
    InvalidResultError,
    LedgerError,
    OptionError,
    ToolUnavailableError,
    ToolvetError,
    UnknownToolError,
)

__version__ = VERSION

__all__ = [
    "Action",
    "CatalogError",
    "Change",
    "Diagnostic",
    "Diff",
    "Difference",
    "DisabledToolWarning",
    "InvalidArgumentsError",
    "InvalidRequestError",
    "InvalidResultError",
    "Issue",
    "Ledger",
    "LedgerError",
    "OptionError",
    "Parsed",
    "Registry",
    "Repaired",
    "Stream",
    "Tool",
    "ToolUnavailableError",
    "ToolvetError",
    "UnknownToolError",
    "Vetted",
]
