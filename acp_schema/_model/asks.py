"""How the class of a request names its result, so that type checkers can pair the two."""

from typing import Generic, Protocol, Self, TypeVar

P_co = TypeVar("P_co", covariant=True)
R_co = TypeVar("R_co", covariant=True)


class Asks(Generic[R_co]):
    """A base for the params of a request, which names its result: `class Ping(Asks[Pong])`."""

    __slots__ = ()

    def _types(self) -> tuple[Self, R_co]:
        raise NotImplementedError("only type checkers use this")


class Call(Protocol[P_co, R_co]):
    """Any params that inherit `Asks`. A signature that takes one learns their class and their result's."""

    def _types(self) -> tuple[P_co, R_co]: ...
