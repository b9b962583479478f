"""Sorts jobs into groups of duplicates. It touches no database."""

from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import combinations

from msgspec import Struct

from pipeline_studio.common.documents import Document, decode
from pipeline_studio.jobs.packing import unpack
from pipeline_studio.store.overlay import patched
from pipeline_studio.store.overlay.edits import JobRef, company_name
from pipeline_studio.sync.overlay.signatures import Title, employer_key, place_names, place_texts, read_title, words_of
from pipeline_studio.sync.overlay.texts import ALWAYS_COMPARED, Text, TextIndex, are_unrelated, similarity

_CACHED_JOBS = 256


class Member(Struct, gc=False):
    """A stored job, with what its feed knows of it."""

    job_id: int
    source_id: int
    key: str
    position: int  # of its source in the feed
    body: bytes  # packed
    first_seen_at: int | None
    patch: Document  # the owner's edits
    is_live: bool
    link_hash: int | None
    role_hash: int | None

    def job(self) -> Document:
        return patched(decode(unpack(self.body)), self.patch)


class _Traits:
    """Of the job as its source gave it."""

    def __init__(self, member: Member) -> None:
        job = decode(unpack(member.body))
        title, places, company = job.get("title"), place_names(job, place_texts(job)), company_name(job.get("company"))
        title = title if isinstance(title, str) else ""
        self.title: Title = read_title(title, places, company)
        self.mentions = frozenset(words_of(f"{title} {places}"))
        self.company, self.text = employer_key(company), Text(job.get("description"))

    def has_other_title(self, other: _Traits) -> bool:
        """Of two with the same role."""
        has_other_details = self.title.details - other.mentions and other.title.details - self.mentions
        return bool(has_other_details) or not self.title.has_order_of(other.title)


def find_groups(members: Sequence[Member], distinct: Collection[tuple[JobRef, JobRef]]) -> list[list[Member]]:
    """Those of two or more. No group holds both jobs of a `distinct` pair."""
    return _Grouping(members, distinct).groups()


class _Grouping:
    """Jobs are numbered by their place in `members`."""

    def __init__(self, members: Sequence[Member], distinct: Collection[tuple[JobRef, JobRef]]) -> None:
        self._members = members
        self._traits = lru_cache(_CACHED_JOBS)(lambda number: _Traits(members[number]))
        self._group_of = [[number] for number in range(len(members))]
        numbers = {(each.source_id, each.key): number for number, each in enumerate(members)}
        self._distinct = [
            (numbers[one], numbers[other]) for one, other in distinct if one in numbers and other in numbers
        ]

    def groups(self) -> list[list[Member]]:
        for same_link in self._sharing(lambda each: each.link_hash):
            self._join_by_link(same_link)
        for same_key in self._sharing(lambda each: each.key):
            self._join_by_id(same_key)
        for same_role in self._sharing(lambda each: each.role_hash):
            self._join_by_text(same_role)
        groups = {id(group): group for group in self._group_of if len(group) > 1}
        return [[self._members[number] for number in group] for group in groups.values()]

    def _sharing(self, value_of: Callable[[Member], Hashable]) -> Iterator[list[int]]:
        buckets = defaultdict(list)
        for number, member in enumerate(self._members):
            buckets[value_of(member)].append(number)
        return (bucket for value, bucket in buckets.items() if value is not None and len(bucket) > 1)

    def _join(self, one: int, other: int) -> bool:
        """False if the owner keeps their groups apart."""
        small, large = sorted((self._group_of[one], self._group_of[other]), key=len)
        if small is large:
            return True
        if any({id(self._group_of[a]), id(self._group_of[b])} == {id(small), id(large)} for a, b in self._distinct):
            return False
        large += small
        for number in small:
            self._group_of[number] = large
        return True

    def _join_by_link(self, numbers: list[int]) -> None:
        """Unless the link is given to different jobs: then it is a page that lists them."""
        first_of_source: dict[int, int] = {}
        for number in numbers:
            first = first_of_source.setdefault(self._members[number].source_id, number)
            has_other_role = self._members[first].role_hash != self._members[number].role_hash
            if has_other_role or (first != number and self._have_unrelated_texts(first, number)):
                return
        first, *others = first_of_source.values()
        if not any(self._have_nothing_in_common(first, each) for each in others):
            for number in numbers[1:]:
                self._join(first, number)

    def _have_unrelated_texts(self, one: int, other: int) -> bool:
        return are_unrelated(self._traits(one).text, self._traits(other).text)

    def _have_nothing_in_common(self, one: int, other: int) -> bool:
        """Another site may reword a job's title or its text, but hardly both beyond recognition."""
        if self._members[one].role_hash == self._members[other].role_hash:
            return False
        a, b = (set(self._traits(each).title.orders[0]) for each in (one, other))
        return 2 * len(a & b) <= min(len(a), len(b)) and self._have_unrelated_texts(one, other)

    def _join_by_id(self, numbers: list[int]) -> None:
        """With the same id and title, an employer or a text that is missing is no difference."""
        for one, other in combinations(numbers, 2):
            a, b = self._traits(one), self._traits(other)
            if not a.title.role or a.title.role != b.title.role or (a.company and b.company and a.company != b.company):
                continue
            if not (a.text.words and b.text.words) or similarity(a.text, b.text, is_same_source=False):
                self._join(one, other)

    def _join_by_text(self, numbers: list[int]) -> None:
        """Each job is compared with the fullest text of a group, so that an excerpt never links two different jobs."""
        if all(self._group_of[number] is self._group_of[numbers[0]] for number in numbers):
            return
        index = TextIndex() if len(numbers) > ALWAYS_COMPARED else None
        leaders: list[int] = []
        detailed: dict[int, int] = {}  # by leader, the first of its group whose title has details
        if len(numbers) > 2:  # of a pair either may lead, and their words may never be needed
            lengths = {each: len(self._traits(each).text.words) for each in numbers}
            numbers = sorted(filter(lengths.__getitem__, numbers), key=lengths.__getitem__, reverse=True)
        for number in numbers:
            traits = self._traits(number)
            candidates = [leaders[each] for each in index.candidates(traits.text.shingles)] if index else leaders
            for leader in self._matches(number, candidates):
                rival = self._traits(detailed.get(leader, leader))
                if not traits.has_other_title(rival) and self._join(leader, number):
                    break
            else:
                leader = number
                leaders.append(number)
                if index:
                    index.add(traits.text.shingles)
            if traits.title.details:
                detailed.setdefault(leader, number)

    def _matches(self, number: int, leaders: Iterable[int]) -> list[int]:
        """The closest first."""
        text, source_id = self._traits(number).text, self._members[number].source_id
        scores = {
            leader: similarity(self._traits(leader).text, text, self._members[leader].source_id == source_id)
            for leader in leaders
        }
        return sorted(filter(scores.__getitem__, scores), key=scores.__getitem__, reverse=True)
