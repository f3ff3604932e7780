import asyncio

from brokenly.pipeline.concurrency.batches import Batches


def test_what_comes_during_a_commit_waits_for_the_next_and_is_not_lost():
    saved = []

    async def work():
        async def save(batch):
            saved.append(batch)
            if batch == ["first"]:
                await batches.add("second")

        async with Batches(save, 0.5).running() as batches:
            await batches.add("first")
            await batches.flush()
            await batches.add("third")

    asyncio.run(work())
    assert saved == [["first"], ["second", "third"]]
