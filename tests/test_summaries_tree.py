"""The tree maths, at every small size, against naive oracles."""

import pytest
from support import memo


def cover(total, lines, smallest, width=lambda block: 1):
    return memo.cover(total, smallest, memo.Budget(lines, 10**9), width)


def aligned(total):
    return [
        range(start, start + size)
        for size in (2**power for power in range(12))
        for start in range(0, total - size + 1, size)
    ]


def naive_cover(total, budget):
    """Split the block with the largest size for its age, looking at every block each time."""
    blocks = sorted(memo.roots(total), key=min)
    while len(blocks) < min(budget, total):
        block = max(
            (block for block in blocks if len(block) > 1),
            key=lambda block: (block.stop == total, len(block) / (total - block.start), len(block)),
        )
        at = blocks.index(block)
        blocks[at : at + 1] = block[: len(block) // 2], block[len(block) // 2 :]
    return blocks


@pytest.mark.parametrize("smallest", [2, 4, 8])
def test_cover_tiles_the_past_within_budget_and_never_coarser_toward_the_present(smallest):
    for total in range(200):
        for budget in [*range(1, 34), 96, 199]:
            blocks = cover(total, budget, smallest)
            sizes = [len(block) for block in blocks]
            assert [id for block in blocks for id in block] == list(range(total))
            assert all(block.start % len(block) == 0 for block in blocks)
            assert all(bin(size).count("1") == 1 for size in sizes)
            assert sizes == sorted(sizes, reverse=True)
            assert len(blocks) <= max(budget, bin(total).count("1"))
            assert total > budget or set(sizes) <= {1}


def test_cover_of_the_full_tree_matches_the_oracle():
    for total in range(130):
        for budget in range(1, 40):
            assert cover(total, budget, 2) == naive_cover(total, budget)


def test_default_cover_needs_no_pairs_or_fours_and_ends_word_for_word():
    for total in [*range(1, 1100), 65_535, 1_000_000]:
        blocks = cover(total, 96, 8)
        assert not {2, 4} & set(map(len, blocks))
        assert len(blocks[-1]) == 1
    assert 24 <= [len(block) for block in cover(1000, 96, 8)].count(1) <= 40


def test_cover_keeps_a_budget_of_bytes():
    for total in range(1, 300):
        blocks = memo.cover(total, 8, memo.Budget(96, 3000), lambda block: 40 + block.start % 200)
        assert sum(40 + block.start % 200 for block in blocks) <= 3000
        assert [len(block) for block in blocks] == sorted(map(len, blocks), reverse=True)


def test_cover_leaves_out_a_block_that_needs_no_line():
    blocks = cover(40, 24, 8, lambda block: 0 if block.start >= 16 and block.stop <= 32 else 1)
    assert blocks == [range(id, id + 1) for id in [*range(16), *range(32, 40)]]


def test_blocks_above_a_memory():
    for total in range(70):
        for id in range(total):
            assert memo.blocks_above(id, total) == [block for block in aligned(total) if id in block][1:]


@pytest.mark.parametrize("every", [2, 4, 8, 16])
def test_notes_ask_for_each_block_once_and_halves_first(every):
    smallest = max(2, every // 2)
    seen = []
    for id in range(256):
        blocks = memo.completed_by(id, every, smallest)
        assert bool(blocks) == ((id + 1) % every == 0)
        for block in blocks:
            assert len(block) <= 16 or set(memo.halves(block)) <= set(seen)
            seen.append(block)
    assert sorted(seen, key=lambda block: (len(block), block.start)) == [b for b in aligned(256) if len(b) >= smallest]


def test_missing_finds_what_a_scan_finds():
    for done in range(0, 257, 16):
        written = {block for block in aligned(done) if len(block) >= 16}
        found = list(memo.missing(range(256), written.__contains__))
        assert set(found) == {block for block in aligned(256) if len(block) >= 16} - written
        assert len(found) == len(set(found))
