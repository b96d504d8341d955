"""Gives an error in a reply the HTTP status that it would have had in a REST API."""

import json
import re
from typing import Any

from agent_test.model.traffic import CallResult

ASKS_FOR_TEXT = 428  # a persisted query's hash is not known yet

# The first that fits decides. Servers give one code to all that is thrown, so that has no entry.
_BY_CODE = (
    (ASKS_FOR_TEXT, r"persisted_?query"),
    (500, r"graphql_|validation-failed|^-32(700|601)$|method_not"),
    (401, r"unauthenticated|unauthori[sz]ed|not_?authenticated|jwt|token|session_expired"),
    (403, r"forbidden|denied|permission|not_?(authori[sz]ed|allowed)|payment_required"),
    (429, r"too_many|rate_?limit|throttled"),
    (404, r"not_?found"),
    (409, r"conflict|already|precondition"),
    (400, r"bad_?(user_)?(input|request)|validation|invalid|unprocessable|^-32602$"),
)
# The client asks for what the server does not have. Servers give that the code of bad input.
_MISTAKE = re.compile(
    r"cannot query field|unknown (argument|type|fragment)|no .*procedure|method not found",
    re.IGNORECASE,
)
_CRASH = re.compile(
    r"cannot read prop|is not a function|is not defined|NoneType|non-nullable|traceback|ECONN"
    r"|(type|reference|key|attribute)error|\bsql|syntax error|(relation|column|table) \S+ does",
    re.IGNORECASE,
)
_RAW = re.compile(r"\w(Error|Exception)\b|(?i:internal|unexpected|went wrong|undefined|\bnull\b)")
_BY_WORDS = (
    (ASKS_FOR_TEXT, r"persisted ?query ?not"),
    (
        401,
        r"unauthenticated|unauthori[sz]ed|not (authenticated|(logged|signed) in)"
        r"|must (be )?(log|sign)|(authentication|login) (is )?(required|failed|error)"
        r"|(token|jwt|session|signature) (\w+ )?expired|credentials were not"
        r"|(invalid|expired|missing) (\w+ )?(token|jwt)",
    ),
    (403, r"forbidden|(access|permission) denied|not (authori[sz]ed|allowed|permitted)|permission"),
    (429, r"too many requests|rate limit"),
    (404, r"not found|does ?n.t exist|no such|could ?n.?t find|could not find"),
    (409, r"already (exists|taken|in use)"),
    (400, r"invalid|validation|required|must (be|have|not|contain)|too (short|long)|not a valid"),
)


def error_result(operation: str, arguments: str, error: Any) -> CallResult:
    """Returns the result of a call that failed, with the status that its error stands for.

    `error` is in any of the usual shapes: a text, or an object with a message and a code.
    """
    fields = error if isinstance(error, dict) else {"message": error}
    text = next(filter(None, map(fields.get, ("message", "error", "reason", "detail"))), error)
    message = " ".join((text if isinstance(text, str) else json.dumps(text)).split())[:500]
    inner = [each for key in ("extensions", "data") if isinstance(each := fields.get(key), dict)]
    keys = ("code", "errorType", "classification", "httpStatus", "statusCode", "status")
    codes = [str(each[key]) for each in (*inner, fields) for key in keys if each.get(key)]
    return CallResult(
        operation, arguments, message or "an error without words", _status(message, codes)
    )


def is_for_users(message: str) -> bool:
    """Whether the message may be meant for users, as opposed to the raw text of a crash."""
    return not any(words.search(message) for words in (_MISTAKE, _CRASH, _RAW))


def _status(message: str, codes: list[str]) -> int:
    if _MISTAKE.search(message):
        return 500
    for code in codes:
        if re.fullmatch(r"4\d\d", code):
            return int(code)
        if status := _first(_BY_CODE, code):
            return status
    return 500 if _CRASH.search(message) else _first(_BY_WORDS, message) or 500


def _first(table: tuple[tuple[int, str], ...], text: str) -> int | None:
    return next((status for status, words in table if re.search(words, text, re.I)), None)
