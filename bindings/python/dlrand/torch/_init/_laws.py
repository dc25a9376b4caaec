"""PyTorch's random ops, as dlrand's samplers."""

from __future__ import annotations

from typing import Any, NamedTuple

import torch
from torch import Tensor

from ..._core import UnsupportedError
from ..._ops import Shape
from .._front import samplers
from ._slots import working_dtype

aten = torch.ops.aten


class Law(NamedTuple):
    name: str
    params: dict[str, Any]

    def fill(self, key: Tensor, out: Tensor, whole: Shape, offset: Shape) -> None:
        """As a replay, since values may be worked out more than once."""
        if out.is_complex():  # As in PyTorch, the two parts share a normal's variance.
            halved = {"std": self.params["std"] / 2**0.5} if self.name == "normal" else {}
            of_parts = self._replace(params=self.params | halved)
            return of_parts.fill(key, torch.view_as_real(out), (*whole, 2), (*offset, 0))
        sampler, dtype = getattr(samplers, self.name), working_dtype(out.dtype)
        options = {**self.params, "global_shape": whole, "offset": offset, "replay": True}
        if self.name == "randint":
            dtype = torch.int64
        if dtype == out.dtype:
            sampler(key, out=out, **options)
        else:
            out.copy_(sampler(key, like=out, dtype=dtype, **options))


def by_name(op: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> dict[str, Any]:
    """A dtype that is left out is None, since a schema gives its default as a number."""
    names = [each.name for each in op._schema.arguments]
    defaults = {each.name: each.default_value for each in op._schema.arguments} | {"dtype": None}
    return defaults | dict(zip(names, args, strict=False)) | kwargs


def law_of(op: Any, given: dict[str, Any]) -> Law | None:
    """That of an op that fills `self`."""
    match op.overloadpacket:
        case aten.uniform_:
            return Law("uniform", {"low": given["from"], "high": given["to"]})
        case aten.normal_ | aten.log_normal_:
            name = "normal" if op.overloadpacket is aten.normal_ else "lognormal"
            return Law(name, {"mean": given["mean"], "std": given["std"]})
        case aten.exponential_:
            return Law("exponential", {"scale": 1 / given["lambd"]})
        case aten.cauchy_:
            return Law("cauchy", {"loc": given["median"], "scale": given["sigma"]})
        case aten.bernoulli_ if op is aten.bernoulli_.float:
            return Law("bernoulli", {"p": given["p"]})
        case aten.random_ if given.get("to") is not None:
            return Law("randint", {"low": given.get("from", 0), "high": given["to"]})
    return None


def _empty(given: dict[str, Any], default: torch.dtype | None = None) -> Tensor:
    if "self" in given:
        return torch.empty_like(given["self"], dtype=given.get("dtype"))
    return torch.empty(
        given["size"], dtype=given.get("dtype") or default, device=given.get("device")
    )


def by_filling(op: Any, given: dict[str, Any]) -> Tensor:
    """Runs any other random op through those that `law_of` knows."""
    match op.overloadpacket:
        case aten.rand | aten.rand_like:
            return _empty(given).uniform_()
        case aten.randn | aten.randn_like:
            return _empty(given).normal_()
        case aten.randint | aten.randint_like:
            return _empty(given, torch.int64).random_(given.get("low", 0), given["high"])
        case aten.randperm:
            ranks = torch.empty(given["n"], dtype=torch.float64).uniform_().argsort(stable=True)
            return ranks.to(given.get("device"), given.get("dtype") or torch.int64)
        case aten.normal if "size" in given:
            return _empty(given).normal_(given["mean"], given["std"])
        case aten.normal:
            zeros = given["mean"] * 0 + given["std"] * 0
            return torch.randn_like(zeros) * given["std"] + given["mean"]  # type: ignore[no-any-return]
        case aten.bernoulli | aten.bernoulli_:
            p = given["self"] if given.get("p") is None else given["p"]
            drawn = _empty(given).copy_(torch.rand_like(given["self"], dtype=torch.float64) < p)
            return given["self"].copy_(drawn) if op._schema.is_mutable else drawn
    raise UnsupportedError(
        f"an initialiser calls {op}, which init_ cannot draw from a key; "
        "use one of PyTorch's commoner laws there"
    )
