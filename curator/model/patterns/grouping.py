"""Decides which templates are one kind of line. The order of the templates makes no difference.

Templates with the same outline start as one group. Groups that differ in a word then merge, if
that word takes enough values for the sort of word that it is. This repeats until nothing merges.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from itertools import accumulate, takewhile
from typing import NamedTuple

from curator.model.patterns.outlines import Word, joined_values, outline_of
from curator.model.patterns.vocabulary import GRAMMAR, NAMING_NOUNS, OUTCOMES, PREPOSITIONS, VERBS
from curator.model.patterns.wildcards import (
    ANY_TEXT,
    ANY_WORD,
    TemplateIndex,
    as_pattern,
    fits,
    single_spaced,
)

# A place in a line is taken to hold a name once `_evidence` reaches this.
_ENOUGH = 5
# A place with this many different names is well known to hold names.
_MANY = 3
_MAX_ROUNDS = 12
# Later words of a line are compared, but are never taken as names.
_MAX_WORDS = 60

_is_identifier = re.compile(r"[_$.-]|[a-z][A-Z]|^[A-Z]{2}").search
_pieces = re.compile(r"<\*>|<_>|<\.\.\.>|[\w$]+|.").findall


class _Member(NamedTuple):
    template: str
    # The template with single spaces, which the outline's offsets refer to.
    text: str
    outline: list[Word]


# The texts of an outline's words, with "" for each run of values.
_Key = tuple[str, ...]
_Groups = dict[_Key, list[_Member]]
# For each of the groups that should merge, the indexes of the words that are names.
_Merge = dict[_Key, list[int]]


def group_templates(templates: Iterable[str]) -> dict[str, list[str]]:
    """Return each group's pattern and its templates. A pattern may also fit others' templates."""
    groups: _Groups = {}
    found = defaultdict[str, list[str]](list)
    for template in sorted(set(templates)):
        text = single_spaced(template)
        outline = outline_of(text)
        if any(word.text for word in outline):
            groups.setdefault(_key(outline), []).append(_Member(template, text, outline))
        else:
            found[as_pattern(template)].append(template)
    names = set[str]()
    for _ in range(_MAX_ROUNDS):
        if not (
            _apply(groups, _merges_at_one_place(groups, names), names)
            or _apply(groups, _merges_at_several_places(groups), names)
        ):
            break
    for pattern, members in _with_strays(groups):
        found[pattern] += [member.template for member in members]
    return found


def _with_strays(groups: _Groups) -> Iterator[tuple[str, list[_Member]]]:
    """Yield each group's pattern, or that of a group of names which it is just one more of.

    A name of an odd shape, such as `db[main]`, has more words than the others in its place.
    """
    patterns = {key: _pattern(members) for key, members in groups.items()}
    hosts = {
        patterns[key]: key
        for key in sorted(groups)
        if len(groups[key]) > 1 and ANY_TEXT not in patterns[key]
    }
    index = TemplateIndex(hosts)
    for key, members in groups.items():
        fitting = [
            (-len(groups[hosts[pattern]]), pattern)
            for pattern in index.fitting(members[0].template)
            if hosts[pattern] != key
            and len(groups[hosts[pattern]]) > len(members)
            and all(fits(member.template, pattern) for member in members)
            and all(
                word in hosts[pattern] or (_may_be_name(word) and not _is_verb(key, at))
                for at, word in enumerate(key)
            )
        ]
        yield min(fitting)[1] if fitting else patterns[key], members


def _key(outline: list[Word]) -> _Key:
    return tuple([word.text for word in outline])


def _apply(groups: _Groups, merges: Iterable[_Merge], names: set[str]) -> bool:
    """Make the merges, the largest first, and learn their names. Return whether there were any."""
    changed: _Groups = {}
    for merge in sorted(merges, key=lambda merge: (-len(merge), sorted(merge.items()))):
        # A group that a larger merge has taken is looked at again in the next round.
        if not all(key in groups for key in merge):
            continue
        for key, places in merge.items():
            names.update(key[at] for at in places)
            for member in groups.pop(key):
                for at in places:
                    member.outline[at] = member.outline[at]._replace(text="")
                member.outline[:] = joined_values(member.outline)
                changed.setdefault(_key(member.outline), []).append(member)
    for key, members in changed.items():
        groups.setdefault(key, []).extend(members)
    return bool(changed)


def _merges_at_one_place(groups: _Groups, names: set[str]) -> Iterator[_Merge]:
    """Find the groups that agree on all but one word."""
    places = defaultdict[tuple[int, int], list[tuple[_Key, int]]](list)
    for key in groups:
        before, after = _running_hashes(key), _running_hashes(key[::-1])[::-1]
        for at, word in enumerate(key[:_MAX_WORDS]):
            if _may_be_name(word) or not word:
                # A name next to a value joins it, so that value is no part of the context.
                start = at - 1 if key[at - 1 : at] == ("",) else at
                end = at + 2 if key[at + 1 : at + 2] == ("",) else at + 1
                places[before[start], after[end]].append((key, at))
    for differing in (each for each in places.values() if len(each) > 1):
        words = [(key, at) for key, at in differing if key[at]]
        nouns = [(key, at) for key, at in words if not _is_verb(key, at)]
        has_value = len(words) < len(differing)
        if nouns and _evidence(groups, nouns, has_value, names) >= _ENOUGH:
            # Among many names, one that ends like a verb is a name too, as `billing` is.
            if len(nouns) >= max(_MANY, 2 * (len(words) - len(nouns))):
                nouns = [(key, at) for key, at in words if key[at].lower() not in VERBS]
            yield {key: [at] for key, at in nouns}


def _merges_at_several_places(groups: _Groups) -> Iterator[_Merge]:
    """Find the groups whose names vary together, as a user and that user's database do."""
    alike = defaultdict[_Key, list[_Key]](list)
    for key, members in groups.items():
        wording = [
            "" if word and at < _MAX_WORDS and _looks_like_name(key, at, members[0]) else word
            for at, word in enumerate(key)
        ]
        if sum(map(bool, wording)) > 1:
            alike[tuple(wording)].append(key)
    for keys in (each for each in alike.values() if len(each) > 2):
        columns = [set(column) for column in zip(*keys, strict=True)]
        places = [at for at, column in enumerate(columns) if len(column) > 2]
        if len(places) > 1:
            yield {key: [at for at in places if key[at]] for key in keys}


def _running_hashes(key: _Key) -> list[int]:
    """Return a hash of each prefix, so that no place needs a copy of the rest of the line."""
    return list(accumulate(key, lambda so_far, word: hash((so_far, word)), initial=0))


def _evidence(
    groups: _Groups, words: list[tuple[_Key, int]], has_value: bool, names: Collection[str]
) -> float:
    """Weigh the signs that these words, all at one place, are names and not wording."""
    key, at = min(words)
    context = sum(map(bool, key)) - 1
    # A word beside a value may just be one that other lines lack.
    is_replaced = has_value and "" not in key[max(at - 1, 0) : at + 2]
    distinct = len({key[at] for key, at in words}) + has_value
    if not context or distinct < 2:
        return 0
    return (
        distinct
        + (2 if is_replaced else 0)
        + min(_introduction(key, at, groups[key][0]) for key, at in words)
        + (1 if all(_is_identifier(key[at]) for key, at in words) else 0)
        + (1 if all(key[at] in names for key, at in words) else 0)
        + (2 if context > 10 else 1 if context > 5 else -2 if context == 1 else 0)
        # A line's first word is most often its verb, or the function that logged it.
        - (2 if at == 0 else 0)
    )


def _introduction(key: _Key, at: int, member: _Member) -> int:
    """Return 2 if the text around a word announces a name. A value's label gives -2."""
    if not at:
        return 0
    word, earlier = member.outline[at], key[at - 1].lower()
    before, after = member.text[word.start - 2 : word.start], member.text[word.end : word.end + 1]
    if after == "=":
        return -2
    is_last = at + 1 == len(key) or after != " "
    is_enclosed = before[-1:] + after in ("()", "[]", "<>", "``")
    is_labelled = ":" in before and is_last
    if earlier in NAMING_NOUNS or earlier in PREPOSITIONS or is_enclosed or is_labelled:
        return 2
    return -2 if after == ":" and key[at + 1 : at + 2] == ("",) else 0


def _may_be_name(word: str) -> bool:
    lowered = word.lower()
    return not (lowered in OUTCOMES or lowered in GRAMMAR or word.endswith(("Error", "Exception")))


def _is_verb(key: _Key, at: int) -> bool:
    word = key[at].lower()
    if _is_identifier(key[at]) and not key[at].isupper():
        return False
    if at and key[at - 1].lower() in NAMING_NOUNS and key[at + 1 : at + 2] not in ((), ("",)):
        return word in VERBS or word.endswith("ed")
    return word in VERBS or word.endswith(("ed", "ing"))


def _looks_like_name(key: _Key, at: int, member: _Member) -> bool:
    if not at or not _may_be_name(key[at]) or _is_verb(key, at):
        return False
    introduction = _introduction(key, at, member)
    return introduction > 0 or (introduction == 0 and bool(_is_identifier(key[at])))


def _pattern(members: list[_Member]) -> str:
    """Return the words that the members share, with wildcards for what differs between them."""
    if len(members) == 1:
        return as_pattern(members[0].template)
    gaps = zip(*map(_gaps, members), strict=True)
    words = [word.text for word in members[0].outline if word.text]
    pattern = "".join(
        _shared(set(gap)) + word for gap, word in zip(gaps, [*words, ""], strict=True)
    )
    if ANY_WORD in pattern or ANY_TEXT in pattern:
        return pattern
    # The templates differ only in their spaces, and only a pattern with a wildcard ignores those.
    return pattern.replace("<*>", ANY_WORD, 1) if "<*>" in pattern else pattern + ANY_TEXT


def _gaps(member: _Member) -> Iterator[str]:
    """Yield the text before, between and after the words of the wording."""
    start = 0
    for word in member.outline:
        if word.text:
            yield as_pattern(member.text[start : word.start], is_whole=False)
            start = word.end
    yield as_pattern(member.text[start:], is_whole=False)


def _shared(texts: set[str]) -> str:
    """Return a pattern for texts, which keeps how they all begin and end."""
    if len(texts) == 1:
        return texts.pop()
    split = [_pieces(text) for text in texts]
    start = _common_start(split)
    # A space that they all end with stays outside the wildcard, where it reads better.
    if all(each[-1:] == [" "] for each in split):
        start = _common_start([each[:-1] for each in split])
    end = _common_start([each[len(start) :][::-1] for each in split])[::-1]
    middles = ["".join(each[len(start) : len(each) - len(end)]) for each in split]
    # Where the texts have the same few words, each word is compared by itself.
    words = [middle.split(" ") for middle in middles]
    if len({len(each) for each in words}) > 1 or not all(map(all, words)):
        middle = ANY_TEXT
    else:
        columns = map(set, zip(*words, strict=True))
        middle = " ".join(each.pop() if len(each) == 1 else ANY_WORD for each in columns)
    return "".join([*start, middle, *end])


def _common_start(lists: list[list[str]]) -> list[str]:
    columns = takewhile(lambda column: len(set(column)) == 1, zip(*lists, strict=False))
    return [column[0] for column in columns]
