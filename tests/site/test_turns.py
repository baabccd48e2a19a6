import asyncio
from concurrent.futures import ThreadPoolExecutor

from lessons_tools.site.turns import Turns


def test_the_hurried_go_first_and_one_who_gives_up_keeps_no_place():
    hurried, order, inside = [], [], set()

    async def visit(turns, ticket):
        async with turns.turn(ticket):
            order.append(ticket)
            inside.add(ticket)
            await asyncio.sleep(0.01)
            assert len(inside) <= 2
            inside.remove(ticket)

    async def crowd():
        turns = Turns(2, hurried)
        visits = {each: asyncio.create_task(visit(turns, each)) for each in "abcdefg"}
        await asyncio.sleep(0)
        hurried.extend("ge")
        visits.pop("c").cancel()
        await asyncio.wait_for(asyncio.gather(*visits.values()), 10)

    with ThreadPoolExecutor(1) as thread:  # Playwright may be running a loop in this one
        thread.submit(asyncio.run, crowd()).result()
    assert "".join(order) == "abegdf"
