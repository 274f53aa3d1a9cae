"""Hash buckets of keys. Only the keys of a bucket whose checksum changed leave the source."""

from collections.abc import Collection, Mapping

from msgspec.json import decode
from psycopg2.sql import SQL, Composable, Literal

BUCKET_COUNT = 2**14
BUCKET_SQL = f'hashtext((instrument || key) COLLATE "C") & {BUCKET_COUNT - 1}'

Checksums = Mapping[int, int | None]
"""The sum of the versions in each bucket that has records. None differs from every sum."""


def parse_checksums(json_object: str | bytes) -> Checksums:
    return decode(json_object, type=dict[int, int | None])


def find_changed_buckets(stored_checksums: Checksums, source_checksums: Checksums) -> set[int]:
    if stored_checksums == source_checksums:
        return set()
    return {bucket for bucket, _ in stored_checksums.items() ^ source_checksums.items()}


def build_bucket_filter(buckets: Collection[int]) -> Composable:
    if len(buckets) == BUCKET_COUNT:
        return SQL("true")
    bitmap = bytearray(BUCKET_COUNT // 8)
    for bucket in buckets:
        bitmap[bucket // 8] |= 1 << bucket % 8
    return SQL(f"get_bit({{}}, {BUCKET_SQL}) = 1").format(Literal(bitmap))
