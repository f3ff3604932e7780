"""Gathers questions that are asked one by one into full calls."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Generic, TypeVar

Q = TypeVar("Q")
A = TypeVar("A")
LINGER_SECONDS = 0.4


@dataclass(eq=False, slots=True)
class _Ticket(Generic[Q, A]):
    question: Q
    answer: A | None = None


class RequestBatcher(Generic[Q, A]):
    """Whoever has waited longest makes the call for those behind, so no task has to be kept running.

    `call` answers the first of the questions that it is given, and as many more as it can.
    """

    def __init__(
        self, size: int, call: Callable[[list[Q]], Awaitable[list[A]]], more_to_come: Callable[[], bool]
    ) -> None:
        self._size, self._call, self._more_to_come = size, call, more_to_come
        self._waiting: list[_Ticket[Q, A]] = []
        self._turn = asyncio.Lock()
        self._stirred = asyncio.Event()
        self._holds = 0

    async def ask(self, question: Q) -> A:
        ticket: _Ticket[Q, A] = _Ticket(question)
        self._waiting.append(ticket)
        self.stir()
        try:
            async with self._turn:
                while ticket.answer is None:
                    await self._fill()
                    batch = self._waiting[: self._size]
                    answers = await self._call([waiting.question for waiting in batch])
                    for waiting, answer in zip(batch, answers, strict=False):
                        waiting.answer = answer
                return ticket.answer
        finally:
            self._waiting.remove(ticket)

    def stir(self) -> None:
        """To be called when `more_to_come` changes its mind."""
        self._stirred.set()

    @contextmanager
    def held(self) -> Iterator[None]:
        """Only full calls are made meanwhile."""
        self._holds += 1
        try:
            yield
        finally:
            self._holds -= 1
            self.stir()

    async def _fill(self) -> None:
        while len(self._waiting) < self._size:
            self._stirred.clear()
            try:
                async with asyncio.timeout(None if self._holds or self._more_to_come() else LINGER_SECONDS):
                    await self._stirred.wait()
            except TimeoutError:
                return
