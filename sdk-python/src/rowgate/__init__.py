"""Client for Rowgate, a row API and live change feed in front of MySQL and SQLite."""

from ._changes import ChangeStream
from ._client import ClusterClient
from ._errors import (
    ApiError,
    BadRequest,
    Conflict,
    Forbidden,
    OutcomeUnknown,
    Overloaded,
    PreconditionFailed,
    RowgateError,
    ServerError,
    Unauthorized,
    Unreachable,
)

__all__ = [
    "ApiError",
    "BadRequest",
    "ChangeStream",
    "ClusterClient",
    "Conflict",
    "Forbidden",
    "OutcomeUnknown",
    "Overloaded",
    "PreconditionFailed",
    "RowgateError",
    "ServerError",
    "Unauthorized",
    "Unreachable",
]
