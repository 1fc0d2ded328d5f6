"""Finds the option that a model's reply chooses. Where a reply could mean two options, it means none."""

import re
import unicodedata
from collections.abc import Sequence

_LONGEST_ANSWER = 500  # characters; an option's whole line fits
_THINKING = re.compile(r"</?(?:think|thinking|reasoning)>")
_DECORATION = re.compile(r"[*_`$\"“”]|\\(?:text|textbf|mathbf|mathrm)\b|\\[()\[\]]|</?(?:b|strong|code)>")
# The markers of an answer. The second kind counts only in a reply without the first.
_LABEL = re.compile(
    r"(?:\banswer|\bfinal ?(?:answer|choice|decision))[' ]{0,3}[:=]|<answer>|\\boxed|^#* ?(?:final )?answer *$", re.M
)
_PHRASE = re.compile(
    r"\b(?:answer|choice|best (?:option|move|action)) is\b|\bi(?: will|'ll| would|'d)? (?:choose|pick|select|go with)\b"
    r"|^\W{0,3}(?:choice|option|action|move|plan)[' ]{0,3}[:=]",
    re.M,
)
_LEAD = r"[\s:#>{\[(<']*(?:(?:option|plan|number|no\.)[\s#:]*)*"
_NUMBER = re.compile(rf"{_LEAD}([0-9]{{1,9}})(?![0-9a-z]|[.,][0-9])(.*)")
# What makes a number part of something else: a list, a range, a sum, a place or an amount.
_GOES_ON = re.compile(
    r"[\s)\]}']*(?:(?:[,;/+&~=>–→-]|and|to|then)\s*)+(?:(?:option|plan)\s*)?\d+\b(?! ?hp)|\s*(?:hp|%)|[\s,(]*or\b"
)
_REASON = re.compile(r"\b(?:because|since|which|so that|in order)\b")
_CLOSING = re.compile(r"[\s.:!)\]}>']*")
_PLACE = re.compile(r"[(\[]\s*(?:x\s*[=:]\s*)?(\d{1,9})\s*,\s*(?:y\s*[=:]\s*)?(\d{1,9})\s*[)\]]")
_BARE_PLACE = re.compile(r"(?<![\d(\[,] )(?<![\d(\[,])(?:x\s*[=:]\s*)?(\d{1,9})\s*,\s*(?:y\s*[=:]\s*)?(\d{1,9})\b")
_LEVEL = re.compile(r"\b(?:level |floor |[a-z]+)\d")
_OPTION = re.compile(r".*?(?:\(([^()]*)\))? at (?:((?:level )?\S+) )?\((\d+),(\d+)\)(?::.*)?")


def _plain(text: str) -> str:
    return _DECORATION.sub("", unicodedata.normalize("NFKC", text).casefold().replace("’", "'"))


def _after_thinking(reply: str) -> str:
    """Nothing, if the thinking never ends."""
    tags = list(_THINKING.finditer(reply))
    return reply if not tags else reply[tags[-1].end() :] if tags[-1][0].startswith("</") else ""


def _has_word(text: str, word: str) -> bool:
    return bool(re.search(rf"(?<!\w){re.escape(word)}(?!\w)", text))


def _at_places(places: set[tuple[int, int]], answer: str, options: Sequence[str]) -> list[int]:
    """The options at one of the answer's places that fit its level and offer too, if it names them."""
    found = {
        number: (parts[1], parts[2])
        for number, option in enumerate(options)
        if (parts := _OPTION.fullmatch(option)) and (int(parts[3]), int(parts[4])) in places
    }
    if _LEVEL.search(answer) or any(level and _has_word(answer, level) for _, level in found.values()):
        found = {number: pair for number, pair in found.items() if not pair[1] or _has_word(answer, pair[1])}
    named = [number for number, (offer, _) in found.items() if offer and _has_word(answer, offer)]
    return named or list(found)


def _meant(answer: str, options: Sequence[str], is_numbered: bool, must_be_all: bool) -> int | None:
    """`must_be_all`: nothing marks the text as an answer, so it may hold nothing but an option's number and words."""
    answer = " ".join(answer[:_LONGEST_ANSWER].partition("</")[0].split())
    if not is_numbered and not _PLACE.search(answer):
        answer = _BARE_PLACE.sub(r"(\1,\2)", answer)
    claim = _REASON.split(answer)[0]
    places = {(int(x), int(y)) for x, y in _PLACE.findall(claim)}
    fitting = _at_places(places, claim, options) if places else []
    if is_numbered and (found := _NUMBER.match(answer)) and not _PLACE.match(answer):
        number, rest = int(found[1]), found[2]
        if number >= len(options) or _GOES_ON.match(rest) or (places and number not in fitting):
            return None
        words = rest.strip(" .:)-")
        return number if not must_be_all or _CLOSING.fullmatch(rest) or options[number].startswith(words) else None
    if must_be_all:
        words = answer.rstrip(".")
        fitting = [n for n in fitting if _PLACE.fullmatch(words) or options[n].startswith(words)]
    return fitting[0] if len(fitting) == 1 and (len(places) == 1 or options[fitting[0]] == answer) else None


def option_meant(reply: str, options: Sequence[str], is_numbered: bool = True) -> int | None:
    """The index of the chosen one among the options' lines. Unless they were shown with numbers, only places count."""
    text, options = _plain(_after_thinking(reply)), [" ".join(_plain(option).split()) for option in options]
    for marker in _LABEL, _PHRASE:
        if found := list(marker.finditer(text)):
            lines = (line for line in text[found[-1].end() :].splitlines() if any(map(str.isalnum, line)))
            return _meant(next(lines, ""), options, is_numbered, must_be_all=False)
    lines_with_words = [line for line in text.splitlines() if any(map(str.isalnum, line))]
    if not lines_with_words:
        return None
    # A reply that lists several options, as a small model's does, has not chosen the last.
    meant = [_meant(line, options, is_numbered, must_be_all=True) for line in lines_with_words]
    is_list = sum(bool(re.match(r"\W*\d+[:.)]", line)) for line in lines_with_words) > 1
    return meant[-1] if len(set(meant) - {None}) == 1 and not is_list else None
